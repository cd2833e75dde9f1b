from flask import request
from jinjasql import JinjaSql


def orders(cursor):
    name = request.args["name"]
    JinjaSql().prepare_query("SELECT * FROM orders ORDER BY " + name, {})  # expect: error
    sql, values = JinjaSql().prepare_query("SELECT * FROM orders WHERE buyer = {{ name }}", {"name": name})  # expect: ok
    cursor.execute(sql, values)
