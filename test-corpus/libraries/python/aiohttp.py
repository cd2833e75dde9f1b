import sqlite3

from aiohttp import web

db = sqlite3.connect("shop.db")


async def items(request: web.Request):
    db.execute(f"SELECT * FROM items WHERE name = '{request.match_info['name']}'")  # expect: error
    db.execute("SELECT * FROM items WHERE name = ?", (request.query["name"],))  # expect: ok
    db.execute(f"SELECT * FROM items WHERE shop = '{request.app['shop']}'")  # expect: warning


class Item(web.View):
    async def post(self):
        form = await self.request.post()
        db.execute(f"INSERT INTO items VALUES ('{form['name']}')")  # expect: error
