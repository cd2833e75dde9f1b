import oracledb
from quart import request


def find_employee():
    name = request.args["name"]
    cur = oracledb.connect(dsn="staff").cursor()
    cur.execute(f"SELECT grade FROM staff WHERE name = '{name}'")  # expect: error
    cur.execute("SELECT grade FROM staff WHERE name = :name", name=name)  # expect: ok
    cur.execute(f"SELECT grade FROM staff WHERE name = {oracledb.enquote_literal(name)}")  # expect: ok
    cur.execute(f"SELECT grade FROM {oracledb.enquote_name(name)}")  # expect: ok


async def list_staff():
    name = request.args["name"]
    conn = await oracledb.connect_async(dsn="staff")
    await conn.fetchall(f"SELECT * FROM staff ORDER BY {name}")  # expect: error
    await conn.fetchall("SELECT * FROM staff WHERE name = :1", [name])  # expect: ok
