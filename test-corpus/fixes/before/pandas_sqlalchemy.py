import pandas as pd
from sqlalchemy import Connection, create_engine

engine = create_engine("sqlite:///shop.db")


def by_name(connection: Connection, name: str):
    return pd.read_sql(f"SELECT id FROM users WHERE name = '{name}'", connection)


def unfixed_driver_connection(connection: Connection, name: str):
    return pd.read_sql(f"SELECT id FROM users WHERE name = '{name}'", connection.connection)
