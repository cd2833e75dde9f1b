from clickhouse_driver import Client
from clickhouse_driver.util.escape import escape_param
from flask import request


def visits():
    page = request.args["page"]
    client = Client("localhost")
    client.execute_iter(f"SELECT day FROM visits WHERE page = '{page}'")  # expect: error
    client.execute("SELECT day FROM visits WHERE page = %(page)s", {"page": page})  # expect: ok
    client.execute(f"SELECT day FROM visits WHERE page = {escape_param(page, client.connection.context)}")  # expect: ok
