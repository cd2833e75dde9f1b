import sqlite3

from flask import request
from werkzeug.security import generate_password_hash
from werkzeug.utils import secure_filename

db = sqlite3.connect("shop.db")


def register():
    password = request.form["password"]
    db.execute(f"INSERT INTO users (password) VALUES ('{password}')")  # expect: error
    db.execute(f"INSERT INTO users (password) VALUES ('{generate_password_hash(password)}')")  # expect: ok


def upload():
    name = secure_filename(request.files["file"].filename)
    db.execute(f"INSERT INTO files (name) VALUES ('{name}')")  # expect: ok
    db.execute(f"SELECT * FROM files WHERE id = {name}")  # expect: error
