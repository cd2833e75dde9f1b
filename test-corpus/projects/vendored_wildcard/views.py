from flask import request
from peewee import *


def run(db):
    text = request.args["statement"]
    db.execute_sql(text.strip())  # expect: error
