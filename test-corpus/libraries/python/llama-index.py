import sqlite3

from llama_index.core.tools import FunctionTool

db = sqlite3.connect("shop.db")


def search(name: str, limit: int):
    db.execute(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error
    db.execute("SELECT price FROM items WHERE name = ?", (name,))  # expect: ok
    db.execute(f"SELECT price FROM items LIMIT {int(limit)}")  # expect: ok


tool = FunctionTool.from_defaults(fn=search)
