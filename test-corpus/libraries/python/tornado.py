import sqlite3

import tornado.web

db = sqlite3.connect("shop.db")


class Items(tornado.web.RequestHandler):
    def get(self, shelf):
        db.execute(f"SELECT * FROM items WHERE shelf = '{shelf}'")  # expect: error
        db.execute(f"SELECT * FROM items ORDER BY {self.get_argument('sort')}")  # expect: error
        db.execute(f"SELECT * FROM items LIMIT {int(self.get_argument('limit'))}")  # expect: ok
        db.execute(f"INSERT INTO visits VALUES ('{self.request.headers['Referer']}')")  # expect: error
        db.execute(f"SELECT * FROM items WHERE owner = '{self.current_user}'")  # expect: warning
