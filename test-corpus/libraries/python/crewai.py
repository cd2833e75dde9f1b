import sqlite3

from crewai.tools import BaseTool, tool

db = sqlite3.connect("shop.db")


@tool("Search")
def search(name: str, limit: int):
    db.execute(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error
    db.execute(f"SELECT price FROM items LIMIT {limit}")  # expect: ok


class Find(BaseTool):
    def _run(self, name: str):
        db.execute(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error
        db.execute("SELECT price FROM items WHERE name = ?", (name,))  # expect: ok
