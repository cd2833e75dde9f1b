import sqlite3
from contextlib import contextmanager


@contextmanager
def cursor():
    with sqlite3.connect("shop.db") as connection:
        yield connection.cursor()


def fetch(statement, values=()):
    with cursor() as current:
        return current.execute(statement, values).fetchall()
