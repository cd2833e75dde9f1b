import sqlite3

import grpc
import shop_pb2_grpc

db = sqlite3.connect("shop.db")


class Shop(shop_pb2_grpc.ShopServicer):
    def FindItem(self, request, context: grpc.ServicerContext):
        db.execute(f"SELECT * FROM items WHERE name = '{request.name}'")  # expect: error
        db.execute("SELECT * FROM items WHERE name = ?", (request.name,))  # expect: ok

    def restock(self, name):
        db.execute(f"UPDATE items SET stock = 10 WHERE name = '{name}'")  # expect: warning
