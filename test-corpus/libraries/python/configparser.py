import configparser
import sqlite3

config = configparser.ConfigParser()
config.read("shop.ini")
db = sqlite3.connect("shop.db")
db.execute(f"SELECT * FROM items WHERE shop = '{config.get('shop', 'name')}'")  # expect: note
db.execute("SELECT * FROM items WHERE shop = ?", (config["shop"]["name"],))  # expect: ok
