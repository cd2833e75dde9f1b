import sqlite3

import falcon

db = sqlite3.connect("shop.db")


class Items:
    def on_get(self, req, resp, shelf):
        db.execute(f"SELECT * FROM items WHERE shelf = '{shelf}'")  # expect: error
        db.execute(f"SELECT * FROM items ORDER BY {req.get_param('sort')}")  # expect: error
        db.execute("SELECT * FROM items WHERE name = ?", (req.get_param("name"),))  # expect: ok
        db.execute(f"SELECT * FROM items WHERE owner = '{req.context.user}'")  # expect: warning


falcon.App().add_route("/shelves/{shelf}", Items())
