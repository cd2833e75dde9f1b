import sqlite3

from sanic import Sanic
from sanic.views import HTTPMethodView

app = Sanic("shop")
db = sqlite3.connect("shop.db")


@app.get("/shelves/<shelf>/<row:int>")
async def items(request, shelf, row):
    db.execute(f"SELECT * FROM items WHERE shelf = '{shelf}'")  # expect: error
    db.execute(f"SELECT * FROM items WHERE row_number = {row}")  # expect: ok
    db.execute(f"SELECT * FROM items ORDER BY {request.args.get('sort')}")  # expect: error
    db.execute(f"SELECT * FROM items WHERE owner = '{request.ctx.user}'")  # expect: warning


class Item(HTTPMethodView):
    async def delete(self, request, name):
        db.execute(f"DELETE FROM items WHERE name = '{name}'")  # expect: error
