import sys

import psycopg2
from flask import request
from psycopg2 import sql
from psycopg2.extensions import AsIs, quote_ident
from psycopg2.extras import execute_values


def report():
    name = request.args["name"]
    cur = psycopg2.connect("dbname=shop").cursor()
    cur.execute("SELECT total FROM orders WHERE buyer = '%s'" % name)  # expect: error
    cur.execute("SELECT total FROM orders WHERE buyer = %s", (name,))  # expect: ok
    cur.execute("SELECT total FROM orders ORDER BY %s", (AsIs(name),))  # expect: error

    execute_values(cur, f"INSERT INTO {name} (total) VALUES %s", [(1,)])  # expect: error
    execute_values(cur, "INSERT INTO orders (buyer) VALUES %s", [(name,)])  # expect: ok

    cur.copy_expert(f"COPY {name} TO STDOUT", sys.stdout)  # expect: error
    cur.copy_expert(f"COPY {quote_ident(name, cur)} TO STDOUT", sys.stdout)  # expect: ok

    cur.execute(sql.SQL("SELECT total FROM " + name))  # expect: error
    cur.execute(sql.SQL("SELECT total FROM {}").format(sql.Identifier(name)))  # expect: ok
    cur.execute(f"SELECT total FROM orders WHERE buyer = {sql.Literal(name).as_string(cur)}")  # expect: ok
