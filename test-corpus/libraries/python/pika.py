import sqlite3

import pika

db = sqlite3.connect("shop.db")


def on_message(channel, method, properties, body):
    db.execute(f"SELECT price FROM items WHERE name = '{body.decode()}'")  # expect: error
    db.execute("SELECT price FROM items WHERE name = ?", (body.decode(),))  # expect: ok
    db.execute(f"SELECT price FROM items LIMIT {method.delivery_tag}")  # expect: ok


pika.BlockingConnection().channel().basic_consume("orders", on_message_callback=on_message)
