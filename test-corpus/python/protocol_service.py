import sqlite3
from typing import Protocol
from fastapi import APIRouter

router = APIRouter()
db = sqlite3.connect("a.db")


class Repo(Protocol):
    def find_users(self, sort): ...


class Svc:
    def __init__(self, repo: Repo):
        self.repo = repo

    def users(self, sort):
        return self.repo.find_users(sort)


class SqlRepo:
    def find_users(self, sort):
        db.execute(f"SELECT * FROM t ORDER BY {sort}")  # expect: error


svc = Svc(SqlRepo())


@router.post("/x")
def a(sort: str):
    return svc.users(sort)
