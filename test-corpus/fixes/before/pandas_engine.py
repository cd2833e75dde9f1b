import pandas as pd
from app import db


def by_name(name: str):
    return pd.read_sql_query("SELECT id FROM users WHERE name = '%s'" % (name), db.engine)


def by_role(role: str):
    query = f"SELECT id FROM users WHERE role = '{role}'"
    return pd.read_sql_query(query, con=db.engine)


def unfixed_connection(name: str, connection):
    return pd.read_sql_query(f"SELECT id FROM users WHERE name = '{name}'", connection)
