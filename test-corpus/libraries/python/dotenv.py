import sqlite3

from dotenv import dotenv_values

config = dotenv_values(".env")
db = sqlite3.connect("shop.db")
db.execute(f"SELECT * FROM items WHERE shop = '{config['SHOP']}'")  # expect: note
db.execute("SELECT * FROM items WHERE shop = ?", (config["SHOP"],))  # expect: ok
