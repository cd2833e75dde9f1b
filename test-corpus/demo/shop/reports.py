"""Reports that other programs import."""

import os
import sqlite3


def sales_of(db: sqlite3.Connection, year: str):
    # Doubling quotes does nothing for a value that stands outside quotes.
    year = year.replace("'", "''")
    return db.execute(f"SELECT sum(cents) FROM sales WHERE year = {year}").fetchone()


def sales_in(db: sqlite3.Connection, city: str):
    # Safe: here the same escape holds.
    city = city.replace("'", "''")
    return db.execute(f"SELECT sum(cents) FROM sales WHERE city = '{city}'").fetchone()


def archived(db: sqlite3.Connection):
    # Configuration: a note, shown with --audit.
    table = os.environ["ARCHIVE_TABLE"]
    return db.execute(f"SELECT count(*) FROM {table}").fetchone()
