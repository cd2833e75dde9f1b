import clickhouse_connect
from clickhouse_connect.driver.binding import escape_str, format_str, quote_identifier
from flask import request


def visits():
    page = request.args["page"]
    client = clickhouse_connect.get_client()
    client.query(f"SELECT count() FROM visits WHERE page = '{page}'")  # expect: error
    client.query("SELECT count() FROM visits WHERE page = {page:String}", parameters={"page": page})  # expect: ok
    client.query_df(f"SELECT count() FROM visits WHERE page = '{escape_str(page)}'")  # expect: ok
    client.query_df(f"SELECT count() FROM visits WHERE page = {format_str(page)}")  # expect: ok
    client.command(f"TRUNCATE TABLE {page}")  # expect: error
    client.command(f"TRUNCATE TABLE {quote_identifier(page)}")  # expect: ok
