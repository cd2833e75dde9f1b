from loguru import logger


def remove_item(cursor, name):
    logger.success(f"DELETE FROM items WHERE name = '{name}'")  # expect: ok
    cursor.execute(f"DELETE FROM items WHERE name = '{name}'")  # expect: warning
