import sqlite3

from agents import RunContextWrapper, function_tool

db = sqlite3.connect("shop.db")


@function_tool
def search(context: RunContextWrapper, name: str, limit: int):
    db.execute(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error
    db.execute(f"SELECT price FROM items LIMIT {limit}")  # expect: ok
    db.execute(f"SELECT price FROM {context.context.table}")  # expect: ok


def find(name: str):
    db.execute(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error


tools = [search, function_tool(find)]
