from flask import Blueprint, abort, request

import shop.data as data
from shop.data import by_name as find_user
from shop.names import SORTABLE

pages = Blueprint("pages", __name__)


@pages.get("/users/<name>")
def user(name):
    return find_user(name) or data.by_email(name)


@pages.get("/users")
def users():
    column = request.args.get("sort", "name")
    if column not in SORTABLE:
        abort(400)
    return data.sorted_by(column)


@pages.get("/orders/<int:number>/<state>")
def orders(number, state):
    data.fetch_all(f"SELECT * FROM orders WHERE id = {number}")  # expect: safe
    data.fetch_all(f"SELECT * FROM orders WHERE state = '{state}'")  # expect: error
