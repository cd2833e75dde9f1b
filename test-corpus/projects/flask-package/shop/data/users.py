from .. import names
from .connection import fetch


def by_name(name):
    return fetch(f"SELECT * FROM {names.USERS} WHERE name = '{name}'")  # expect: error


def by_email(email):
    return fetch(f"SELECT * FROM {names.USERS} WHERE email = ?", [email])  # expect: safe


def sorted_by(column):
    return fetch(f"SELECT * FROM {names.USERS} ORDER BY {column}")  # expect: safe
