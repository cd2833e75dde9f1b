import aiomysql
import pymysql
from pymysql.converters import escape_string
from quart import request


def find_guest():
    name = request.args["name"]
    conn = pymysql.connect(database="hotel")
    cur = conn.cursor()
    cur.execute(f"SELECT room FROM guests WHERE name = '{name}'")  # expect: error
    cur.execute("SELECT room FROM guests WHERE name = %s", (name,))  # expect: ok
    cur.execute(f"SELECT room FROM guests WHERE name = '{escape_string(name)}'")  # expect: ok
    cur.execute(f"SELECT room FROM guests WHERE id = {escape_string(name)}")  # expect: error
    conn.query(f"SELECT room FROM guests WHERE name = {conn.escape(name)}")  # expect: ok
    conn.query(f"SELECT room FROM guests WHERE name = {name}")  # expect: error


async def check_out():
    name = request.args["name"]
    conn = await aiomysql.connect(db="hotel")
    async with conn.cursor() as cur:
        await cur.execute(f"DELETE FROM guests WHERE name = '{name}'")  # expect: error
        await cur.execute("DELETE FROM guests WHERE name = %s", (name,))  # expect: ok
