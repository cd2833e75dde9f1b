import sqlite3
from typing import Annotated
from pydantic import BaseModel
from fastapi import Depends
from fastapi import Header
from fastapi import APIRouter

router = APIRouter()
db = sqlite3.connect("a.db")


class Page(BaseModel):
    sort: str = "id"


def tenant(x_tenant: str = Header()):
    return x_tenant


def sort_col(sort: str):
    return sort if sort in ("id", "name") else "id"


Tenant = Annotated[str, Depends(tenant)]
Sort = Annotated[str, Depends(sort_col)]


@router.post("/x")
def a(t: Tenant, s: Sort, p: Page = Depends()):
    db.execute(f"SELECT * FROM t ORDER BY {p.sort}")  # expect: error
    db.execute(f"SELECT * FROM {t}.users")  # expect: error
    db.execute(f"SELECT * FROM t ORDER BY {s}")  # expect: safe
