"""The ways to build a string."""

import io
import string
import textwrap
import sqlite3

from flask import Flask, abort, request

app = Flask(__name__)
db = sqlite3.connect("shop.db")

BY_NAME = "SELECT id FROM users WHERE name = '{name}'"
BY_ID = "SELECT name FROM users WHERE id = %s"


@app.get("/formats")
def formats():
    name, number = request.args["name"], int(request.args["id"])
    db.execute(f"SELECT id FROM users WHERE name = {name!r}")  # expect: error
    db.execute(f"SELECT id FROM users WHERE name = '{name:>10}'")  # expect: error
    db.execute(f"SELECT name FROM users WHERE id = {request.args['id']:d}")  # expect: safe
    db.execute(BY_ID % name)  # expect: error
    db.execute(BY_ID % number)  # expect: safe
    db.execute("SELECT 1 FROM users WHERE id = %d AND name = '%s'" % (number, name))  # expect: error
    db.execute("SELECT 1 FROM users WHERE id = %(id)s" % {"id": number, "name": name})  # expect: safe
    db.execute("SELECT 1 FROM users WHERE name = '%(name)s'" % locals())  # expect: error
    db.execute("SELECT 1 FROM users WHERE id = %(number)s" % locals())  # expect: ok
    db.execute(BY_NAME.format(name=name))  # expect: error
    db.execute(BY_NAME.format(name="root", unused=name))  # expect: safe
    db.execute(BY_NAME.format(**request.args))  # expect: error
    db.execute(BY_NAME.format_map({"name": name}))  # expect: error
    db.execute(BY_NAME.replace("{name}", name))  # expect: error
    db.execute(BY_NAME.replace("{name}", str(number)))  # expect: safe
    db.execute("SELECT {1} FROM users WHERE id = {0}".format(number, name))  # expect: error
    db.execute(string.Template("SELECT 1 FROM users WHERE name = '$n'").substitute(n=name))  # expect: error
    db.execute(string.Template("SELECT 1 FROM users WHERE id = $n").substitute(n=number))  # expect: safe
    db.execute(textwrap.dedent(f"  SELECT id FROM users WHERE name = '{name}'").strip())  # expect: error


@app.get("/appends")
def appends():
    sql = "SELECT id FROM users " "WHERE active"
    if "age" in request.args:
        sql += " AND age > " + str(int(request.args["age"]))  # expect: safe
    for tag in request.args.getlist("tag"):
        sql += " AND tags LIKE '%" + tag + "%'"  # expect: error
    for _ in request.args.getlist("city"):
        sql += " OR city = ?"  # expect: safe
    db.execute(sql)


@app.get("/buffer")
def buffer():
    out = io.StringIO()
    out.write("SELECT id FROM users WHERE name = '")
    out.write(request.args["name"])  # expect: error
    out.write("'")
    db.execute(out.getvalue())


@app.get("/joins")
def joins():
    ids = request.args.getlist("id")
    db.execute(f"DELETE FROM users WHERE id IN ({','.join(ids)})")  # expect: error
    db.execute(f"DELETE FROM users WHERE id IN ({','.join('?' * len(ids))})", ids)  # expect: safe
    db.execute(f"DELETE FROM users WHERE id IN ({','.join(['?'] * len(ids))})", ids)  # expect: safe
    db.execute(f"DELETE FROM users WHERE id IN ({','.join(str(int(i)) for i in ids)})")  # expect: safe
    db.execute(f"DELETE FROM users WHERE id IN ({','.join(map(str, map(int, ids)))})")  # expect: safe
    db.execute(f"DELETE FROM users WHERE id IN ({','.join(map(str, ids))})")  # expect: error
    db.execute(f"DELETE FROM users WHERE id IN {tuple(ids)}")  # expect: error
    db.execute(f"DELETE FROM users WHERE id IN {tuple(int(i) for i in ids)}")  # expect: safe


@app.get("/arithmetic")
def arithmetic():
    page = request.get_json()["page"]
    db.execute(f"SELECT id FROM users LIMIT 20 OFFSET {page * 20}")  # expect: error
    db.execute(f"SELECT id FROM users LIMIT 20 OFFSET {(page - 1) * 20}")  # expect: safe
    db.execute(f"SELECT id FROM users LIMIT 20 OFFSET {int(page) * 20}")  # expect: safe
    db.execute(f"SELECT id FROM users LIMIT {min(page, 100)}")  # expect: safe


@app.get("/dates")
def dates():
    import datetime

    now = datetime.datetime.now()
    db.execute(f"SELECT 1 FROM log WHERE day = '{now.strftime('%Y-%m-%d')}'")  # expect: safe
    db.execute(f"SELECT 1 FROM log WHERE day = '{now.strftime(request.args['format'])}'")  # expect: error


@app.get("/padded")
def padded():
    code = request.args["code"]
    db.execute(f"SELECT 1 FROM items WHERE code = '{code.zfill(8)}'")  # expect: error
    db.execute(f"SELECT 1 FROM items WHERE code = '{code.encode().hex()}'")  # expect: safe
    db.execute(f"SELECT 1 FROM items WHERE code = '{'a-b'.replace('-', code)}'")  # expect: error
    db.execute(f"SELECT 1 FROM items WHERE code = '{code.join(['a', 'b'])}'")  # expect: error


def unknown_template(reports):
    db.execute(reports.get(1).replace("{name}", request.args["name"]))  # expect: error
