from flask import request

from inventory import pool


def find_part():
    code = request.args["code"]
    cursor = pool.connection().cursor()
    cursor.execute(f"SELECT bin FROM parts WHERE code = '{code}'")  # expect: error
    cursor.execute("SELECT bin FROM parts WHERE code = %s", (code,))  # expect: ok
    cursor.executemany(f"UPDATE parts SET {code} = %s", [(1,), (2,)])  # expect: error
    cursor.executemany("DELETE FROM parts WHERE code = %s", [(code,)])  # expect: ok
