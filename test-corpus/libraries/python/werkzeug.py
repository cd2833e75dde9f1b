import sqlite3

from flask import request
from werkzeug.security import generate_password_hash

db = sqlite3.connect("shop.db")


def register():
    password = request.form["password"]
    db.execute(f"INSERT INTO users (password) VALUES ('{password}')")  # expect: error
    db.execute(f"INSERT INTO users (password) VALUES ('{generate_password_hash(password)}')")  # expect: ok
