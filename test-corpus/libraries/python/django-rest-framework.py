from django.db import connection
from rest_framework import viewsets
from rest_framework.decorators import api_view


@api_view(["POST"])
def search(request, shelf):
    cursor = connection.cursor()
    cursor.execute(f"SELECT * FROM book WHERE title = '{request.data['title']}'")  # expect: error
    cursor.execute("SELECT * FROM book WHERE title = %s", [request.data["title"]])  # expect: ok
    cursor.execute(f"SELECT * FROM book WHERE shelf = '{shelf}'")  # expect: error
    cursor.execute(f"SELECT * FROM book WHERE owner = '{request.user.username}'")  # expect: warning


class BookViewSet(viewsets.ViewSet):
    def retrieve(self, request, pk=None):
        cursor = connection.cursor()
        cursor.execute(f"SELECT * FROM book WHERE id = {pk}")  # expect: error
        cursor.execute(f"SELECT * FROM book WHERE id = {int(pk)}")  # expect: ok
        cursor.execute(f"SELECT * FROM book ORDER BY {self.request.query_params['sort']}")  # expect: error
