import polars as pl
from flask import request


def readings(connection):
    station = request.args["station"]
    pl.read_database(f"SELECT * FROM readings WHERE station = '{station}'", connection)  # expect: error
    frame = pl.read_parquet("readings.parquet")
    frame.sql(f"SELECT * FROM self WHERE station = '{station}'")  # expect: error
    pl.SQLContext(readings=frame).execute(f"SELECT {station} FROM readings")  # expect: error
    frame.filter(pl.sql_expr(f"station = '{station}'"))  # expect: error
    frame.filter(pl.col("station") == station)  # expect: ok
