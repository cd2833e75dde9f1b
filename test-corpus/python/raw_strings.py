import sqlite3

from flask import request


def backslash_is_no_escape_here(db):
    name = request.args["name"].replace("'", r'\'')
    db.execute(f"SELECT id FROM users WHERE name = '{name}'")  # expect: error
