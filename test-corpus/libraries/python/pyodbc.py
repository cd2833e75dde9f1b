import pyodbc
from flask import request


def find_invoice():
    number = request.args["number"]
    cur = pyodbc.connect("DSN=ledger").cursor()
    cur.execute(f"SELECT total FROM invoices WHERE number = '{number}'")  # expect: error
    cur.execute("SELECT total FROM invoices WHERE number = ?", number)  # expect: ok
