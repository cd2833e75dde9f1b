from django.conf import settings
from django.db import connection, models
from django.db.models import Func, Value
from django.db.models.expressions import RawSQL
from django.urls import path
from django.utils.html import escape
from django.views import View


class Book(models.Model):
    title = models.TextField()


def search(request):
    title = request.GET["title"]
    Book.objects.raw(f"SELECT * FROM book WHERE title = '{title}'")  # expect: error
    Book.objects.raw("SELECT * FROM book WHERE title = %s", [title])  # expect: ok
    Book.objects.extra(where=[f"title = '{title}'"])  # expect: error
    Book.objects.extra(where=["title = %s"], params=[title])  # expect: ok
    Book.objects.extra(select={"hit": f"title LIKE '{title}'"})  # expect: error
    Book.objects.annotate(hit=RawSQL(f"title = '{title}'", []))  # expect: error
    Book.objects.annotate(hit=RawSQL("title = %s", [title]))  # expect: ok
    Book.objects.annotate(hit=Func("title", function=title))  # expect: error
    Book.objects.annotate(hit=Func("title", Value(title), function="STRPOS"))  # expect: ok
    Book.objects.filter(title=title)  # expect: ok

    with connection.cursor() as cursor:
        cursor.execute(f"SELECT * FROM {connection.ops.quote_name(title)}")  # expect: error
        cursor.execute(f"SELECT * FROM {connection.ops.quote_name('book')}")  # expect: ok
        cursor.execute(f"SELECT * FROM book WHERE id = {escape(title)}")  # expect: error
        cursor.execute(f"SELECT * FROM book WHERE owner = '{request.user.username}'")  # expect: warning
        cursor.execute(f"SELECT * FROM book WHERE site = '{settings.SITE_NAME}'")  # expect: note
        cursor.execute(f"SELECT * FROM loan WHERE title = '{Book.objects.first().title}'")  # expect: warning


def by_shelf(request, shelf, row):
    Book.objects.raw(f"SELECT * FROM book WHERE shelf = '{shelf}'")  # expect: error
    Book.objects.raw(f"SELECT * FROM book WHERE row_number = {row}")  # expect: ok


urlpatterns = [path("shelves/<str:shelf>/<int:row>/", by_shelf)]


class AuthorView(View):
    def get(self, request, name):
        Book.objects.raw(f"SELECT * FROM book WHERE author = '{name}'")  # expect: error
        Book.objects.raw(f"SELECT * FROM book ORDER BY {self.request.GET['sort']}")  # expect: error
        Book.objects.raw("SELECT * FROM book WHERE author = %s", [self.kwargs["name"]])  # expect: ok


class Position(Func):
    function = "POSITION"
    template = "%(function)s('%(needle)s' IN %(expressions)s)"

    def __init__(self, expression, needle):
        super().__init__(expression, needle=needle)  # expect: warning


class JsonKey(models.Expression):
    def __init__(self, key):
        super().__init__()
        self.key = key

    def as_sqlite(self, compiler, connection):
        return f"json_extract(data, '$.{self.key}')", []  # expect: warning

    def as_postgresql(self, compiler, connection):
        return "data ->> %s", [self.key]  # expect: ok


def declared_names(request, queryset):
    column = queryset.model._meta.get_field(request.GET["field"]).column
    connection.cursor().execute(f'SELECT "{column}" FROM "{queryset.model._meta.db_table}"')  # expect: note
