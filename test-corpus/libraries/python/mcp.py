import sqlite3

from fastmcp import FastMCP
from mcp.server import Server
from mcp.types import CallToolRequestParams

db = sqlite3.connect("notes.db")
app = FastMCP("notes")
server = Server("notes")


@app.tool
def search(text: str, limit: int):
    db.execute(f"SELECT body FROM notes WHERE body LIKE '%{text}%'")  # expect: error
    db.execute(f"SELECT body FROM notes WHERE body LIKE ? LIMIT {limit}", (f"%{text}%",))  # expect: ok


@server.call_tool()
async def call_tool(name: str, arguments: dict):
    db.execute(f"SELECT * FROM {arguments['table']}")  # expect: error
    db.execute(arguments["sql"])  # expect: error


async def on_call_tool(context, params: CallToolRequestParams):
    db.execute(f"SELECT * FROM {params.arguments['table']}")  # expect: error
