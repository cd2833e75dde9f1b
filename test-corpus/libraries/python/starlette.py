import sqlite3

from starlette.routing import Route

db = sqlite3.connect("shop.db")


async def items(request):
    body = await request.json()
    db.execute(f"SELECT * FROM items WHERE name = '{body['name']}'")  # expect: error
    db.execute("SELECT * FROM items WHERE name = ?", (request.path_params["name"],))  # expect: ok
    db.execute(f"SELECT * FROM items WHERE owner = '{request.user.display_name}'")  # expect: warning


routes = [Route("/items/{name}", items)]
