import sqlite3

db = sqlite3.connect("a.db")

from fastapi import FastAPI, Request

app = FastAPI()


@app.middleware("http")
async def mw(request: Request, call_next):
    request.state.tenant = request.headers["x-tenant"]
    return await call_next(request)


@app.get("/")
def a(request: Request):
    db.execute(f"SELECT * FROM {request.state.tenant}.users")  # expect: error
