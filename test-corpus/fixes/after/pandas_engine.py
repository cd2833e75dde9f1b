import pandas as pd
from app import db
from sqlalchemy import text


def by_name(name: str):
    return pd.read_sql_query(text("SELECT id FROM users WHERE name = :name"), db.engine, params={"name": name})


def by_role(role: str):
    query = "SELECT id FROM users WHERE role = :role"
    return pd.read_sql_query(text(query), con=db.engine, params={"role": role})


def unfixed_connection(name: str, connection):
    return pd.read_sql_query(f"SELECT id FROM users WHERE name = '{name}'", connection)
