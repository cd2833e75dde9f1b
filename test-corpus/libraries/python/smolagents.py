import sqlite3

from smolagents import Tool, tool

db = sqlite3.connect("shop.db")


@tool
def search(name: str, limit: int):
    db.execute(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error
    db.execute(f"SELECT price FROM items LIMIT {limit}")  # expect: ok


class Find(Tool):
    def forward(self, name: str):
        db.execute(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error
        db.execute("SELECT price FROM items WHERE name = ?", (name,))  # expect: ok
