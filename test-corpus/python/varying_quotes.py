import sqlite3


class Quoter:
    opening = closing = '"'

    def escape(self, name):
        return name.replace('"', '""')

    def quote(self, name):
        return self.opening + self.escape(name) + self.closing


class BracketQuoter(Quoter):
    opening = "["
    closing = "]"

    def escape(self, name):
        return name.replace("]", "]]")


class CarelessQuoter:
    def quote(self, name):
        return '"' + name + '"'


def count(db: sqlite3.Connection, quoter: Quoter, table: str):
    # Which quote goes with which escape is not followed, so this is not proven.
    return db.execute(f"SELECT count(*) FROM {quoter.quote(table)}")  # expect: note


def count_carelessly(db: sqlite3.Connection, quoter: CarelessQuoter, table: str):
    return db.execute(f"SELECT count(*) FROM {quoter.quote(table)}")  # expect: warning
