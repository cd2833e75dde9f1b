"""Types that a framework enforces, and Pydantic's validators."""

import datetime
import enum
import sqlite3
from typing import Annotated, Literal, Optional

from fastapi import Depends, FastAPI, Query
from pydantic import BaseModel, Field, field_validator

app = FastAPI()
db = sqlite3.connect("shop.db")


class Sort(str, enum.Enum):
    name = "name"
    price = "price"


class Filter(BaseModel):
    column: str
    sizes: list[int]


class Search(BaseModel):
    text: str
    limit: int = 20
    direction: Literal["asc", "desc"] = "asc"
    code: str = Field(pattern=r"^[a-z]+$")
    prefix: str = Field(pattern=r"^[a-z]+")
    table: str
    filters: list[Filter] = []

    @field_validator("table")
    @classmethod
    def known_table(cls, value):
        if value not in ("items", "shops"):
            raise ValueError(value)
        return value

    def where(self):
        return f"name = '{self.text}'"  # expect: error


@app.post("/search")
def search(body: Search):
    db.execute(f"SELECT * FROM {body.table} ORDER BY id {body.direction} LIMIT {body.limit}")  # expect: safe
    db.execute(f"SELECT * FROM items WHERE code = '{body.code}'")  # expect: safe
    db.execute(f"SELECT * FROM items WHERE code = '{body.prefix}'")  # expect: error
    db.execute("SELECT * FROM items WHERE " + body.where())
    for one in body.filters:
        db.execute(f"SELECT * FROM items WHERE size IN ({','.join(map(str, one.sizes))})")  # expect: safe
        db.execute(f"SELECT {one.column} FROM items")  # expect: error
    for key, value in body.model_dump().items():
        db.execute(f"UPDATE searches SET {key} = ?", [value])  # expect: safe
        db.execute(f"UPDATE searches SET last = '{value}'")  # expect: error


def ordering(order: str = "id"):
    return order


def fixed_ordering():
    return "id"


@app.get("/items")
def items(
    sort: Sort,
    since: datetime.date,
    size: Optional[int],
    either: int | str,
    tag: Annotated[str, Query(pattern="^[a-z]+$")],
    order: str = Depends(ordering),
    fixed: str = Depends(fixed_ordering),
):
    db.execute(f"SELECT * FROM items WHERE day > '{since}' AND size = {size} ORDER BY {sort.value}")  # expect: safe
    db.execute(f"SELECT * FROM items WHERE id = {either}")  # expect: error
    db.execute(f"SELECT * FROM items WHERE tag = '{tag}'")  # expect: safe
    db.execute(f"SELECT * FROM items ORDER BY {order}")  # expect: error
    db.execute(f"SELECT * FROM items ORDER BY {fixed}")  # expect: ok
