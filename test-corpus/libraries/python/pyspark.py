from flask import request
from pyspark.sql import SparkSession, functions as F

spark = SparkSession.builder.getOrCreate()


def trips():
    city = request.args["city"]
    spark.sql(f"SELECT * FROM trips WHERE city = '{city}'")  # expect: error
    spark.sql("SELECT * FROM trips WHERE city = :city", args={"city": city})  # expect: ok
    frame = spark.table("trips")
    frame.filter(f"city = '{city}'")  # expect: error
    frame.filter(F.col("city") == city)  # expect: ok
    frame.selectExpr("fare", f"city = '{city}' AS near")  # expect: error
    frame.withColumn("near", F.expr(f"city = '{city}'"))  # expect: error
