import sqlite3

import graphene

db = sqlite3.connect("shop.db")


class Query(graphene.ObjectType):
    price = graphene.Float(name=graphene.String())

    def resolve_price(root, info, name):
        db.execute(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error
        db.execute("SELECT price FROM items WHERE name = ?", (name,))  # expect: ok
        db.execute(f"SELECT price FROM items WHERE owner = '{info.context.user}'")  # expect: warning
