from sqlalchemy import select, text
from sqlalchemy.orm import Session


def new_values(session: Session, name: str):
    return session.execute(text("SELECT id FROM users WHERE name = :name"), {"name": name})


def more_values(session: Session, name: str):
    query = "SELECT id FROM users WHERE role = :name AND name = :name_2"
    return session.execute(text(query), {"name": "guest", "name_2": name})


def in_a_variable(session: Session, name: str):
    statement = text("SELECT id FROM users WHERE name LIKE :name")
    return session.execute(statement, {"name": f"{name}%"})


def with_bindparams(session: Session, name: str, role: str):
    statement = text("SELECT id FROM users WHERE role = :role AND name = :name").bindparams(role=role)
    return session.execute(statement, {"name": name})


def values_in_a_variable(session: Session, name: str, role: str):
    values = {"role": role}
    return session.scalars(text("SELECT id FROM users WHERE role = :role AND name = :name"), {**values, "name": name})


def optional_parts(session: Session, name: str):
    query = "SELECT id FROM users WHERE 1 = 1"
    query_params = {}
    if name:
        query += " AND name = :name"
        query_params["name"] = name
    statement = text(query)
    return session.execute(statement, query_params)


def unfixed_after_a_change(session: Session, name: str):
    statement = text(f"SELECT id FROM users WHERE name = '{name}'")
    name = name.upper()
    return session.execute(statement)


def unfixed_when_run_twice(session: Session, name: str):
    statement = text(f"SELECT id FROM users WHERE name = '{name}'")
    session.execute(statement)
    return session.execute(statement)


def unfixed_fragment(name: str):
    return select(text("id")).where(text(f"name = '{name}'"))
