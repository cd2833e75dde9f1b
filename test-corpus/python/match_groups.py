import json
import re

from flask import request

from shop import db


def groups():
    if found := re.match(r"(\w+):(?P<way>asc|desc):(.*)", request.args["sort"]):
        db.execute(f"SELECT * FROM items ORDER BY {found.group(1)}")  # expect: safe
        db.execute(f"SELECT * FROM items ORDER BY id {found.group('way')}")  # expect: safe
        db.execute(f"SELECT * FROM items ORDER BY {found.group(3)}")  # expect: error


def every_match():
    words = " ".join(re.findall(r"\w+", request.args["q"]))
    db.execute(f"SELECT * FROM items WHERE body MATCH '{words}'")  # expect: safe
    runs = " ".join(re.findall(r"\S+", request.args["q"]))
    db.execute(f"SELECT * FROM items WHERE body MATCH '{runs}'")  # expect: error


def encoded_whole():
    key, other = request.args["key"], request.args["other"]
    if not re.fullmatch(r"[a-z ]+", key):
        raise ValueError(key)
    db.execute(f"SELECT json_extract(body, '$.{json.dumps('a' + key)}') FROM items")  # expect: safe
    db.execute(f"SELECT json_extract(body, '$.{json.dumps(other + key)}') FROM items")  # expect: error
