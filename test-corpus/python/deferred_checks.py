"""A check proves nothing unless its code runs."""

import asyncio
import sqlite3

from flask import request

db = sqlite3.connect("shop.db")


async def check(name):
    if not name.isalnum():
        raise ValueError(name)


def checked_rows(name):
    if not name.isalnum():
        raise ValueError(name)
    yield name


async def never_awaited():
    name = request.args["name"]
    check(name)
    db.execute(f"SELECT * FROM t WHERE a = '{name}'")  # expect: error


async def awaited():
    name = request.args["name"]
    await check(name)
    db.execute(f"SELECT * FROM t WHERE a = '{name}'")  # expect: safe


def run_to_its_end():
    name = request.args["name"]
    asyncio.run(
        check(name)
    )
    db.execute(f"SELECT * FROM t WHERE a = '{name}'")  # expect: safe


def never_iterated():
    name = request.args["name"]
    checked_rows(name)
    db.execute(f"SELECT * FROM t WHERE a = '{name}'")  # expect: error
