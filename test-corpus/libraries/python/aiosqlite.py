import aiosqlite
from quart import request


async def find_book():
    title = request.args["title"]
    async with aiosqlite.connect("library.db") as db:
        await db.execute(f"SELECT shelf FROM books WHERE title = '{title}'")  # expect: error
        await db.execute("SELECT shelf FROM books WHERE title = ?", (title,))  # expect: ok
        await db.execute_fetchall(f"SELECT * FROM books ORDER BY {title}")  # expect: error
        await db.execute_insert("INSERT INTO books (title) VALUES (?)", (title,))  # expect: ok
