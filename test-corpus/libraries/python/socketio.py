import sqlite3

import socketio
from flask_socketio import Namespace, SocketIO

db = sqlite3.connect("shop.db")
server = socketio.AsyncServer()
events = SocketIO()


@events.on("search")
def search(data):
    db.execute(f"SELECT price FROM items WHERE name = '{data['name']}'")  # expect: error
    db.execute("SELECT price FROM items WHERE name = ?", (data["name"],))  # expect: ok


@server.event
async def find(sid, name):
    db.execute(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error


def lookup(name):
    db.execute(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error


events.on_event("lookup", lookup)


class Shop(Namespace):
    def on_search(self, name):
        db.execute(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error
