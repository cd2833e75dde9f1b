import asyncpg
from asyncpg.utils import _quote_ident, _quote_literal
from quart import request


async def find_order():
    name = request.args["name"]
    conn = await asyncpg.connect()
    await conn.fetch(f"SELECT total FROM orders WHERE buyer = '{name}'")  # expect: error
    await conn.fetch("SELECT total FROM orders WHERE buyer = $1", name)  # expect: ok
    await conn.fetchval(f"SELECT count(*) FROM {name}")  # expect: error
    await conn.fetchval(f"SELECT count(*) FROM {_quote_ident(name)}")  # expect: ok
    await conn.fetchrow(f"SELECT total FROM orders WHERE buyer = {_quote_literal(name)}")  # expect: ok

    # The methods of a prepared statement have the same names, and take values.
    statement = await conn.prepare("SELECT total FROM orders WHERE buyer = $1")
    await statement.fetch(name)  # expect: ok
