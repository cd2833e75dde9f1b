import sqlite3

from litestar import Request, get

db = sqlite3.connect("shop.db")


@get("/shelves/{shelf:str}")
async def items(shelf: str, limit: int, request: Request) -> None:
    db.execute(f"SELECT * FROM items WHERE shelf = '{shelf}'")  # expect: error
    db.execute(f"SELECT * FROM items LIMIT {limit}")  # expect: ok
    db.execute(f"INSERT INTO visits VALUES ('{request.headers['referer']}')")  # expect: error
    db.execute(f"SELECT * FROM items WHERE owner = '{request.user.name}'")  # expect: warning
