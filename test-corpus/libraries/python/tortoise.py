from quart import request
from tortoise import connections, fields
from tortoise.expressions import RawSQL
from tortoise.models import Model


class Event(Model):
    name = fields.TextField()


async def find_event():
    name = request.args["name"]
    conn = connections.get("default")
    await conn.execute_query(f"SELECT * FROM event WHERE name = '{name}'")  # expect: error
    await conn.execute_query_dict("SELECT * FROM event WHERE name = ?", [name])  # expect: ok
    await Event.raw(f"SELECT * FROM event WHERE name = '{name}'")  # expect: error
    await Event.annotate(hit=RawSQL(f"name = '{name}'"))  # expect: error
    await Event.filter(name=name)  # expect: ok
