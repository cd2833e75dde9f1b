import functools

import psycopg2
from psycopg2 import sql
from psycopg2.extensions import AsIs

db = psycopg2.connect("").cursor()


def reduced(filters):
    start = "SELECT 1 FROM items WHERE true"
    db.execute(functools.reduce(lambda query, key: f"{query} AND {key} = %s", filters, start))  # expect: warning


def mapped(columns):
    names = ", ".join(map('"{}"'.format, columns))
    db.execute(f"SELECT {names} FROM items")  # expect: warning


def name_as_sql(table, column):
    db.execute(sql.SQL("SELECT 1 FROM {}").format(sql.SQL(table)))  # expect: warning
    db.execute("SELECT %s FROM items", (AsIs(column),))  # expect: warning


def sql_as_sql(query):
    db.execute(sql.SQL(query))  # expect: safe


class Translator:
    def search(self, node):
        condition = getattr(self, "_visit_" + node["kind"])(node)
        db.execute("SELECT 1 FROM items WHERE " + condition)  # expect: safe

    def _visit_equal(self, node):
        return f"name = '{node['value']}'"  # expect: warning

    def _visit_nothing(self, node):
        return "false"
