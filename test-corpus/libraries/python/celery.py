from celery import shared_task
from flask import request

from shop import db


@shared_task
def export(table):
    db.execute(f"SELECT * FROM {table}")  # expect: error


@shared_task
def count(table):
    db.execute(f"SELECT count(*) FROM {table}")  # expect: ok


def view():
    export.delay(request.args["table"])
    count.delay("items")
