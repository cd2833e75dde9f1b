import structlog

log = structlog.get_logger()


async def remove_item(cursor, name):
    await log.ainfo(f"DELETE FROM items WHERE name = '{name}'")  # expect: ok
    cursor.execute(f"DELETE FROM items WHERE name = '{name}'")  # expect: warning
