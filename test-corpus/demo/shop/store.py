"""The shop's queries."""

import sqlite3


def connect():
    return sqlite3.connect("shop.db")


def find_user(db, name):
    sql = f"SELECT id FROM users WHERE name = '{name}'"
    return db.execute(sql).fetchall()


def list_products(db, order, page):
    # Safe: the only caller passes one of two literals, and a number.
    sql = f"SELECT name, price FROM products ORDER BY {order} LIMIT 20 OFFSET {page} * 20"
    return db.execute(sql).fetchall()
