import sqlite3

db = sqlite3.connect("a.db")

from fastapi import FastAPI, Request

app = FastAPI()


class Store:
    def search(self, sort):
        db.execute(f"SELECT * FROM t ORDER BY {sort}")  # expect: error


app.state.store = Store()


@app.get("/")
def a(sort: str, request: Request):
    return request.app.state.store.search(sort)
