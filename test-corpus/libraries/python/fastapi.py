import sqlite3
from typing import Annotated
from uuid import UUID

from fastapi import Depends, FastAPI, Header, Request, Security
from fastapi.security import APIKeyHeader, HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel

app = FastAPI()
db = sqlite3.connect("shop.db")


class Search(BaseModel):
    text: str
    limit: int


def current_shop(x_shop: Annotated[str, Header()]):
    db.execute(f"SELECT id FROM shops WHERE name = '{x_shop}'")  # expect: error
    return "main"


@app.post("/items/{name}")
def items(name: str, owner: UUID, search: Search, request: Request, shop: str = Depends(current_shop)):
    db.execute(f"SELECT * FROM items WHERE name = '{name}'")  # expect: error
    db.execute(f"SELECT * FROM items WHERE owner = '{owner}'")  # expect: ok
    db.execute(f"SELECT * FROM items WHERE name LIKE '{search.text}'")  # expect: error
    db.execute(f"SELECT * FROM items LIMIT {search.limit}")  # expect: ok
    db.execute(f"SELECT * FROM items ORDER BY {request.query_params['sort']}")  # expect: error
    db.execute(f"SELECT * FROM items WHERE region = '{request.app.state.region}'")  # expect: warning


@app.get("/me")
def me(key: str = Security(APIKeyHeader(name="X-Key")), bearer: HTTPAuthorizationCredentials = Depends(HTTPBearer())):
    db.execute(f"SELECT name FROM users WHERE api_key = '{key}'")  # expect: error
    db.execute(f"SELECT name FROM users WHERE token = '{bearer.credentials}'")  # expect: error
    db.execute("SELECT name FROM users WHERE token = ?", (bearer.credentials,))  # expect: ok
