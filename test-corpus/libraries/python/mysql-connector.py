import mysql.connector
from flask import request


def find_guest():
    name = request.args["name"]
    conn = mysql.connector.connect(database="hotel")
    cur = conn.cursor()
    cur.execute(operation=f"SELECT room FROM guests WHERE name = '{name}'")  # expect: error
    cur.execute(operation="SELECT room FROM guests WHERE name = %s", params=(name,))  # expect: ok
    conn.cmd_query(f"KILL {name}")  # expect: error
    conn.cmd_query(f"KILL {int(name)}")  # expect: ok
