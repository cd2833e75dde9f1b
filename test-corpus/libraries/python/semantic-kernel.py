import sqlite3

from semantic_kernel.functions import kernel_function

db = sqlite3.connect("shop.db")


class Shop:
    @kernel_function(description="Finds an item")
    def search(self, name: str, limit: int):
        db.execute(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error
        db.execute(f"SELECT price FROM items LIMIT {limit}")  # expect: ok
