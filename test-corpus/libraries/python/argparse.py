import argparse
import sqlite3

parser = argparse.ArgumentParser()
parser.add_argument("table")
args = parser.parse_args()
db = sqlite3.connect("shop.db")
db.execute(f"SELECT count(*) FROM {args.table}")  # expect: note
db.execute("SELECT sql FROM sqlite_master WHERE name = ?", (args.table,))  # expect: ok
