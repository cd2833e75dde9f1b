from flask import request
import sqlite3, re
db = sqlite3.connect("x")
def h():
    n = request.args["n"]
    z = (n.
lower())
    db.execute("SELECT * FROM u WHERE n = '" + n + "'")  # expect: error
