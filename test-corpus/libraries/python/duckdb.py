import duckdb
from flask import request


def trips():
    city = request.args["city"]
    duckdb.sql(f"SELECT * FROM trips WHERE city = '{city}'")  # expect: error
    conn = duckdb.connect("trips.db")
    conn.execute(f"SELECT * FROM read_csv('{city}.csv')")  # expect: error
    conn.execute("SELECT * FROM trips WHERE city = ?", [city])  # expect: ok
    conn.table("trips").filter(f"city = '{city}'")  # expect: error
    conn.table("trips").filter(f"fare > {float(city)}")  # expect: ok
