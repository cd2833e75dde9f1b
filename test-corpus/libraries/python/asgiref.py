from asgiref.sync import sync_to_async
from django.db import connection


def load(table):
    connection.cursor().execute(f"SELECT * FROM {table}")  # expect: error


def count(table):
    connection.cursor().execute(f"SELECT count(*) FROM {table}")  # expect: ok


async def view(request):
    await sync_to_async(load)(request.GET["table"])
    await sync_to_async(count)("items")
