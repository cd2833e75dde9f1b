import sqlite3
from http.server import BaseHTTPRequestHandler

db = sqlite3.connect("pages.db")


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        db.execute(f"SELECT body FROM pages WHERE path = '{self.path}'")  # expect: error
        db.execute("SELECT body FROM pages WHERE path = ?", (self.path,))  # expect: ok
        db.execute(f"INSERT INTO visits VALUES ('{self.headers['Referer']}')")  # expect: error
