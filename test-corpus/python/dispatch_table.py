import sqlite3

db = sqlite3.connect("a.db")

from mcp.server import Server

s = Server("x")


async def _count(args):
    db.execute(f"SELECT count(*) FROM {args['table']}")  # expect: error


TOOLS = {"count": _count}


@s.call_tool()
async def call(name: str, arguments: dict):
    return await TOOLS[name](arguments)
