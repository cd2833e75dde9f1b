import sqlite3

import pandas as pd


def frame(name: str):
    return pd.read_sql("SELECT id FROM users WHERE name = ?", sqlite3.connect("shop.db"), params=(name,))
