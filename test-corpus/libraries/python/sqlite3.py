import sqlite3

from flask import request


def find_book():
    db = sqlite3.connect("library.db")
    title = request.args["title"]
    db.execute(f"SELECT shelf FROM books WHERE title = '{title}'")  # expect: error
    db.execute("SELECT shelf FROM books WHERE title = ?", (title,))  # expect: ok
    db.executescript(f"DELETE FROM loans WHERE title = '{title}'; VACUUM;")  # expect: error

    # SQLite gives a backslash no meaning, so doubling the quotes holds.
    doubled = title.replace("'", "''")
    db.cursor().execute(f"SELECT shelf FROM books WHERE title = '{doubled}'")  # expect: ok
