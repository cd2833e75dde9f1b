import asyncpg


async def numbered(connection: asyncpg.Connection, name: str):
    return await connection.fetch("SELECT id FROM users WHERE name = $2 AND role = $1", "guest", name, timeout=5)


async def bare_value_of_unknown_type(connection: asyncpg.Connection, number):
    return await connection.fetch(f"SELECT name FROM users WHERE id = {number}")
