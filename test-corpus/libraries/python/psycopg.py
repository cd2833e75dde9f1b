import psycopg
from flask import request
from psycopg import sql


def report():
    name = request.args["name"]
    with psycopg.connect("dbname=shop") as conn, conn.cursor() as cur:
        cur.execute(f"SELECT total FROM orders WHERE buyer = '{name}'")  # expect: error
        cur.execute("SELECT total FROM orders WHERE buyer = %s", (name,))  # expect: ok
        cur.stream(query=f"SELECT * FROM orders ORDER BY {name}")  # expect: error

        cur.execute(sql.SQL(f"SELECT total FROM {name}"))  # expect: error
        cur.execute(sql.SQL("SELECT total FROM {}").format(sql.Identifier(name)))  # expect: ok
        cur.execute(sql.SQL("SELECT total FROM orders WHERE buyer = {}").format(sql.Literal(name)))  # expect: ok

        # Unlike `str.format`, this method makes a literal of a plain value.
        cur.execute(sql.SQL("SELECT total FROM orders WHERE buyer = {}").format(name))  # expect: ok

        table = sql.Identifier(name).as_string(conn)
        cur.copy(f"COPY {table} TO STDOUT")  # expect: ok
        cur.copy(f"COPY {name} TO STDOUT")  # expect: error
