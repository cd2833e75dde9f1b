from sqlalchemy import select, text
from sqlalchemy.orm import Session


def new_values(session: Session, name: str):
    return session.execute(text("SELECT id FROM users WHERE name = :name"), {"name": name})


def more_values(session: Session, name: str):
    query = "SELECT id FROM users WHERE role = :name AND name = :name_2"
    return session.execute(text(query), {"name": "guest", "name_2": name})


def fragment(name: str):
    return select(text("id")).where(text(f"name = '{name}'"))
