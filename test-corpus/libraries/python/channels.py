import sqlite3

from channels.generic.http import AsyncHttpConsumer
from channels.generic.websocket import AsyncWebsocketConsumer, JsonWebsocketConsumer

db = sqlite3.connect("shop.db")


class Search(JsonWebsocketConsumer):
    def receive_json(self, content):
        db.execute(f"SELECT price FROM items WHERE name = '{content['name']}'")  # expect: error
        db.execute("SELECT price FROM items WHERE name = ?", (content["name"],))  # expect: ok


class Find(AsyncWebsocketConsumer):
    async def receive(self, text_data=None, bytes_data=None):
        db.execute(f"SELECT price FROM items WHERE name = '{text_data}'")  # expect: error


class Lookup(AsyncHttpConsumer):
    async def handle(self, body):
        db.execute(f"SELECT price FROM items WHERE name = '{body.decode()}'")  # expect: error
