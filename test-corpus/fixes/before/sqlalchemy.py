from sqlalchemy import select, text
from sqlalchemy.orm import Session


def new_values(session: Session, name: str):
    return session.execute(text(f"SELECT id FROM users WHERE name = '{name}'"))


def more_values(session: Session, name: str):
    query = f"SELECT id FROM users WHERE role = :name AND name = '{name}'"
    return session.execute(text(query), {"name": "guest"})


def fragment(name: str):
    return select(text("id")).where(text(f"name = '{name}'"))
