import sqlite3

from pydantic_ai import Agent, RunContext, Tool

db = sqlite3.connect("shop.db")
agent = Agent("test")


@agent.tool
def search(ctx: RunContext, name: str, limit: int):
    db.execute(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error
    db.execute(f"SELECT price FROM items LIMIT {limit}")  # expect: ok
    db.execute(f"SELECT price FROM {ctx.deps.table}")  # expect: ok


@agent.tool_plain(retries=2)
def find(name: str):
    db.execute(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error


def lookup(name: str):
    db.execute(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error


tools = [Tool(lookup)]
