import sqlite3

import pandas as pd


def frame(name: str):
    return pd.read_sql(f"SELECT id FROM users WHERE name = '{name}'", sqlite3.connect("shop.db"))
