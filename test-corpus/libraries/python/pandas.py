import pandas as pd
from flask import request


def readings(connection):
    station = request.args["station"]
    pd.read_sql(f"SELECT * FROM readings WHERE station = '{station}'", connection)  # expect: error
    pd.read_sql("SELECT * FROM readings WHERE station = ?", connection, params=[station])  # expect: ok
    pd.read_sql_query(sql=f"SELECT * FROM {station}", con=connection)  # expect: error
    pd.read_sql_table(station, connection)  # expect: ok
