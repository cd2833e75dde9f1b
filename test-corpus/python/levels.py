"""The level of a value that no request is known to reach."""

import logging
import os
import sqlite3

db = sqlite3.connect("library.db")


def find(title):
    return db.execute(f"SELECT * FROM books WHERE title = '{title}'")  # expect: warning


def ordered(column):
    return db.execute(f"SELECT * FROM books ORDER BY {column}")  # expect: warning


def limited(count: int):
    return db.execute(f"SELECT * FROM books LIMIT {count}")  # expect: safe


def run(statement):
    return db.execute(statement)  # expect: ok


def count_rows(query):
    return db.execute(f"SELECT count(*) FROM ({query})")  # expect: ok


def _count(table):
    return db.execute(f"SELECT count(*) FROM {table}")  # expect: safe


def totals():
    return _count("books"), _count("loans")


def configured():
    return db.execute(f"SELECT * FROM books WHERE branch = '{os.environ['BRANCH']}'")  # expect: note


def stored():
    for (title,) in db.execute("SELECT title FROM books"):
        db.execute(f"SELECT * FROM loans WHERE title = '{title}'")  # expect: warning
    for (table,) in db.execute("SELECT name FROM sqlite_master"):
        db.execute(f"SELECT count(*) FROM {table}")  # expect: note


def listed(column):
    known = [row[1] for row in db.execute("PRAGMA table_info(books)")]
    if column not in known:
        raise KeyError(column)
    return db.execute(f'SELECT "{column}" FROM books')  # expect: note


def listed_by_caller(column, known):
    if column not in known:
        raise KeyError(column)
    return db.execute(f'SELECT "{column}" FROM books')  # expect: warning


def json_path(key):
    return f"json_extract(data, '$.{key}') IS NOT NULL"  # expect: warning


def prose(title):
    logging.info(f"SELECT * FROM books WHERE title = '{title}'")  # expect: safe
    if not title:
        raise ValueError(f"SELECT * FROM books WHERE title = '{title}'")  # expect: safe
    return f"Select a copy of '{title}' from the shelf"  # expect: safe
