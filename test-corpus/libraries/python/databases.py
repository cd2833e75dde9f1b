from databases import Database
from quart import request

database = Database("sqlite+aiosqlite:///scores.db")


async def find_score():
    name = request.args["name"]
    await database.fetch_all(query=f"SELECT score FROM scores WHERE name = '{name}'")  # expect: error
    await database.fetch_all("SELECT score FROM scores WHERE name = :name", {"name": name})  # expect: ok
    await database.execute(f"DELETE FROM scores WHERE id = {name}")  # expect: error
    await database.execute("DELETE FROM scores WHERE id = :id", values={"id": name})  # expect: ok
