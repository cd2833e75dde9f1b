from prisma import Prisma
from quart import request

db = Prisma()


async def find_post():
    title = request.args["title"]
    await db.query_first(query=f"SELECT * FROM post WHERE title = '{title}'")  # expect: error
    await db.query_raw("SELECT * FROM post WHERE title = $1", title)  # expect: ok
    await db.execute_raw(f"DELETE FROM post WHERE id = {title}")  # expect: error
    await db.post.find_many(where={"title": title})  # expect: ok
