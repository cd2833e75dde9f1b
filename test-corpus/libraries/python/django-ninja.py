from django.db import connection
from ninja import NinjaAPI

api = NinjaAPI()


@api.get("/books")
def books(request, title: str, limit: int):
    cursor = connection.cursor()
    cursor.execute(f"SELECT * FROM book WHERE title = '{title}'")  # expect: error
    cursor.execute(f"SELECT * FROM book LIMIT {limit}")  # expect: ok
