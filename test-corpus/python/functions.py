"""Values that cross calls: results, forwarding, callbacks, decorators and generators."""

import asyncio
import functools
import threading
from concurrent.futures import ThreadPoolExecutor
import sqlite3

from flask import Flask, abort, request

app = Flask(__name__)
db = sqlite3.connect("shop.db")


def run(sql, *values):
    return db.execute(sql, values).fetchall()


def run_logged(*args, **kwargs):
    return run(*args, **kwargs)


def condition(name):
    return f"name = '{name}'", []  # expect: error


def bound_condition(name):
    return "name = ?", [name]  # expect: safe


@app.get("/wrappers")
def wrappers():
    name = request.args["name"]
    run_logged(f"SELECT 1 FROM users WHERE name = '{name}'")  # expect: error
    run_logged("SELECT 1 FROM users WHERE name = ?", f"%{name}%")  # expect: safe
    where, values = condition(name)
    run("SELECT 1 FROM users WHERE " + where, *values)
    where, values = bound_condition(name)
    run("SELECT 1 FROM users WHERE " + where, *values)  # expect: safe


def listing(table="items", order="id"):
    run(f"SELECT * FROM {table}")  # expect: safe
    run(f"SELECT * FROM items ORDER BY {order}")  # expect: error


def by_id(item_id: int):
    run(f"SELECT * FROM items WHERE id = {item_id}")  # expect: error


def by_number(item_id: int):
    run(f"SELECT * FROM items WHERE id = {item_id}")  # expect: safe


def id_clause(item_id: int):
    return f"id = {item_id}"  # expect: error


def page_size() -> int:
    return request.args.get("size", 20)


@app.get("/annotations")
def annotations():
    listing(order=request.args["order"])
    by_id(request.args["id"])
    by_number(int(request.args["id"]))
    run("SELECT * FROM items WHERE " + id_clause(request.args["id"]))
    limit: int = request.args["limit"]
    run(f"SELECT * FROM items LIMIT {limit}")  # expect: error
    run(f"SELECT * FROM items LIMIT {page_size()}")  # expect: error


def in_thread(name):
    run(f"DELETE FROM users WHERE name = '{name}'")  # expect: error


def in_pool(table, name):
    run(f"DELETE FROM {table} WHERE name = ?", name)  # expect: safe
    run(f"DELETE FROM users WHERE name = '{name}'")  # expect: error


async def awaited(name):
    await asyncio.sleep(0)
    return name.strip()


@app.get("/callbacks")
async def callbacks():
    name = request.args["name"]
    threading.Thread(target=in_thread, args=(name,)).start()
    ThreadPoolExecutor().submit(in_pool, "users", name)
    quote = lambda text: f"'{text}'"
    run(f"SELECT 1 FROM users WHERE name = {quote(name)}")  # expect: error
    run(f"SELECT 1 FROM users WHERE name = {quote('root')}")  # expect: safe
    run(f"SELECT 1 FROM users WHERE name = '{await awaited(name)}'")  # expect: error
    later = functools.partial(run, f"SELECT 1 FROM users WHERE name = '{name}'")  # expect: error
    later()


def clauses(filters):
    for column, value in filters.items():
        yield f"{column} = ?"  # expect: error


def tree(node):
    if "all" in node:
        return "(" + " AND ".join(tree(child) for child in node["all"]) + ")"
    return f"tag = '{node['tag']}'"  # expect: error


def bound_tree(node):
    if "all" in node:
        return "(" + " AND ".join(bound_tree(child) for child in node["all"]) + ")"  # expect: safe
    return "tag = ?"


@app.post("/search")
def search():
    run("SELECT * FROM items WHERE " + " AND ".join(clauses(request.json)))
    run("SELECT * FROM items WHERE " + tree(request.json))
    run("SELECT * FROM items WHERE " + bound_tree(request.json))  # expect: safe


def with_tenant(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, tenant=request.headers["X-Tenant"], **kwargs)

    return wrapper


def with_cursor(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(db.cursor(), *args, **kwargs)

    return wrapper


def executed(function):
    def wrapper(*args):
        return db.execute(function(*args))

    return wrapper


@with_tenant
def tenant_items(tenant="public"):
    run(f"SELECT * FROM {tenant}.items")  # expect: error


@with_cursor
def rename(cursor, table, name):
    cursor.execute(f"UPDATE {table} SET name = ?", [name])  # expect: safe
    cursor.execute(f"UPDATE users SET name = '{name}'")  # expect: error


@executed
def remove(name):
    return f"DELETE FROM users WHERE name = '{name}'"  # expect: warning


@functools.lru_cache
def cached(name):
    run(f"SELECT 1 FROM users WHERE name = '{name}'")  # expect: error


@app.get("/decorators")
def decorators():
    tenant_items()
    rename("users", request.args["name"])
    remove(request.args["name"])
    cached(request.args["name"])


current_order = "id"


@app.post("/order")
def set_order():
    global current_order
    current_order = request.form["order"]


@app.get("/ordered")
def ordered():
    run(f"SELECT * FROM items ORDER BY {current_order}")  # expect: error
