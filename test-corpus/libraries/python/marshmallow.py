from flask import request
from marshmallow import Schema, fields, validate

from shop import db


class Search(Schema):
    term = fields.Str()
    limit = fields.Int()
    sort = fields.Str(validate=validate.OneOf(["id", "name"]))


def view():
    search = Search().load(request.json)
    db.execute(f"SELECT * FROM items WHERE name = '{search['term']}'")  # expect: error
    db.execute(f"SELECT * FROM items LIMIT {search['limit']}")  # expect: ok
    db.execute(f"SELECT * FROM items ORDER BY {search['sort']}")  # expect: note
