import sqlite3

import strawberry

db = sqlite3.connect("shop.db")


@strawberry.type
class Query:
    @strawberry.field
    def prices(self, name: str, limit: int, info: strawberry.Info) -> None:
        db.execute(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error
        db.execute(f"SELECT price FROM items LIMIT {limit}")  # expect: ok
        db.execute(f"SELECT price FROM items WHERE owner = '{info.context['user']}'")  # expect: warning
