import pymssql
from flask import request
from pymssql import _mssql


def find_invoice():
    number = request.args["number"]
    cur = pymssql.connect(database="ledger").cursor()
    cur.execute(f"SELECT total FROM [{number}]")  # expect: error
    cur.execute("SELECT total FROM invoices WHERE number = %s", (number,))  # expect: ok

    conn = _mssql.connect(database="ledger")
    conn.execute_scalar(f"SELECT total FROM invoices WHERE number = '{number}'")  # expect: error
    quoted = _mssql.quote_simple_value(number).decode()
    conn.execute_scalar(f"SELECT total FROM invoices WHERE number = {quoted}")  # expect: ok
