"""Escapers are judged by their bodies, in the place where their result goes."""

import re
import urllib.parse
import sqlite3

from flask import Flask, abort, request

app = Flask(__name__)
db = sqlite3.connect("shop.db")


def literal(text):
    return "'" + text.replace("'", "''") + "'"


def escape_like(text):
    return text.replace("%", "\\%").replace("_", "\\_")


def by_loop(text):
    out = ""
    for c in text:
        if c == "'":
            out += c
        out += c
    return out


def by_list(text):
    out = []
    for c in text:
        if c == "'":
            out.append("''")
        else:
            out.append(c)
    return "".join(out)


def by_comprehension(text):
    return "".join("''" if c == "'" else c for c in text)


def by_table(text):
    return "".join({"'": "''", "\0": ""}.get(c, c) for c in text)


def wrong_quote(text):
    out = ""
    for c in text:
        if c == '"':
            out += c
        out += c
    return out


def first_only(text):
    out, seen = "", False
    for c in text:
        if c == "'" and not seen:
            out += c
            seen = True
        out += c
    return out


def word_characters(text):
    return "".join(c for c in text if c.isalnum() or c == "_")


def any_value(value):
    if value is None:
        return "NULL"
    if isinstance(value, (int, float)):
        return str(value)
    return literal(str(value))


def only_strings(value):
    if isinstance(value, str):
        return literal(value)
    return str(value)


@app.get("/replace")
def replace():
    name = request.args["name"]
    doubled = name.replace("'", "''")
    db.execute(f"SELECT 1 FROM users WHERE name = {literal(name)}")  # expect: safe
    db.execute(f"SELECT 1 FROM users WHERE name = '{literal(name)}'")  # expect: error
    db.execute(f"SELECT 1 FROM users WHERE name LIKE '{escape_like(name)}'")  # expect: error
    db.execute(f"SELECT 1 FROM users WHERE id = {doubled}")  # expect: error
    db.execute(f"SELECT 1 FROM users WHERE name = '{doubled[:20]}'")  # expect: error
    db.execute(f"SELECT 1 FROM users WHERE name = '{urllib.parse.unquote(doubled)}'")  # expect: error
    once = name.replace("'", "''", 1)
    db.execute(f"SELECT 1 FROM users WHERE name = '{once}'")  # expect: error
    name.replace("'", "''")
    db.execute(f"SELECT 1 FROM users WHERE name = '{name}'")  # expect: error
    for mark in ("'", '"', ";"):
        name = name.replace(mark, "")
    db.execute(f"SELECT 1 FROM users WHERE name = '{name}'")  # expect: safe


@app.get("/loops")
def loops():
    name = request.args["name"]
    db.execute(f"SELECT 1 FROM users WHERE name = '{by_loop(name)}'")  # expect: safe
    db.execute(f"SELECT 1 FROM users WHERE id = {by_loop(name)}")  # expect: error
    db.execute(f"SELECT 1 FROM users WHERE name = '{by_list(name)}'")  # expect: safe
    db.execute(f"SELECT 1 FROM users WHERE name = '{by_comprehension(name)}'")  # expect: safe
    db.execute(f"SELECT 1 FROM users WHERE name = '{by_table(name)}'")  # expect: safe
    db.execute(f"SELECT 1 FROM users WHERE name = '{wrong_quote(name)}'")  # expect: error
    db.execute(f"SELECT 1 FROM users WHERE name = '{first_only(name)}'")  # expect: error
    db.execute(f"SELECT 1 FROM {word_characters(name)}")  # expect: safe
    words = request.args.getlist("word")
    # Known miss: a list that is given to an escaper of characters is taken for a text.
    db.execute(f"SELECT 1 FROM users WHERE name = '{by_loop(words)}'")  # expect: safe


@app.get("/patterns")
def patterns():
    name = request.args["name"]
    cleaned = re.sub(r"[^a-z0-9_]", "", name)
    db.execute(f"SELECT 1 FROM {cleaned}")  # expect: safe
    mistaken = re.sub(r"[^a-z0-9_]", "", name, re.IGNORECASE)
    db.execute(f"SELECT 1 FROM {mistaken}")  # expect: error
    translated = name.translate(str.maketrans({"'": "''"}))
    db.execute(f"SELECT 1 FROM users WHERE name = '{translated}'")  # expect: safe


@app.post("/json")
def from_json():
    value = request.get_json()["value"]
    db.execute(f"UPDATE users SET name = {any_value(value)}")  # expect: safe
    db.execute(f"UPDATE users SET name = {only_strings(value)}")  # expect: error
