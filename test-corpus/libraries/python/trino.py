from flask import request
from trino.dbapi import connect


def sales():
    region = request.args["region"]
    cur = connect(host="localhost").cursor()
    cur.execute(f"SELECT total FROM sales WHERE region = '{region}'")  # expect: error
    cur.execute("SELECT total FROM sales WHERE region = ?", [region])  # expect: ok
    cur.describe(f"SELECT * FROM {region}")  # expect: error
