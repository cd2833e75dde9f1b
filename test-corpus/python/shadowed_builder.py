from flask import request
from sqlalchemy import select, update


def by_variable(db):
    select = request.args["statement"]
    db.execute(select.strip())  # expect: error


def _by_parameter(db, update):
    db.execute(update.strip())  # expect: error


def caller(db, table):
    _by_parameter(db, request.args["statement"])
    db.execute(select(table))  # expect: safe
