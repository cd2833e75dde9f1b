import sqlite3

from flask import request
from jinja2 import Environment, Template

db = sqlite3.connect("shop.db")


def orders():
    name = request.args["name"]
    db.execute(Template("SELECT * FROM orders WHERE buyer = '{{ name }}'").render(name=name))  # expect: error
    db.execute(Environment().from_string("SELECT * FROM orders ORDER BY {{ key }}").render(key=name))  # expect: error

    # The value chooses a branch, and is never printed.
    sql = Template("SELECT * FROM orders {% if name %}WHERE buyer = :name{% endif %}").render(name=name)  # expect: ok
    db.execute(sql, {"name": name})
