"""The shop's web pages."""

from flask import Flask, abort, jsonify, request

from shop.store import connect, find_user, list_products

app = Flask(__name__)


@app.get("/users")
def user():
    return jsonify(find_user(connect(), request.args["name"]))


@app.get("/products")
def products():
    order = request.args.get("order", "name")
    if order not in ("name", "price"):
        abort(400)
    page = int(request.args.get("page", "0"))
    return jsonify(list_products(connect(), order, page))
