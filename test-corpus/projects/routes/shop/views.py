"""A route's converters and groups limit the parts of a URL that reach a view."""

from django.contrib.auth.decorators import login_required
from django.db import connection
from django.views import View
from rest_framework.viewsets import ViewSet


def run(sql):
    connection.cursor().execute(sql)


def by_slug(request, name):
    run(f"SELECT * FROM pages WHERE slug = '{name}'")  # expect: safe
    run(f"SELECT * FROM pages WHERE id = {name} AND is_public")  # expect: error


@login_required
def decorated(request, pk):
    run(f"SELECT * FROM pages WHERE id = {pk}")  # expect: safe


@login_required
def decorated_text(request, name):
    run(f"SELECT * FROM pages WHERE name = '{name}'")  # expect: error


def by_year(request, year, rest):
    run(f"SELECT * FROM pages WHERE year = {year}")  # expect: safe
    run(f"SELECT * FROM pages WHERE name = '{rest}'")  # expect: error


def by_word(request, word):
    run(f"SELECT * FROM pages WHERE name = '{word}'")  # expect: error


class Detail(View):
    def get(self, request, pk, tag, name):
        run(f"SELECT * FROM pages WHERE id = {pk}")  # expect: safe
        run(f"SELECT * FROM pages WHERE tag = '{tag}'")  # expect: safe
        run(f"SELECT * FROM pages WHERE name = '{name}'")  # expect: error

    def post(self, request, *args, **kwargs):
        run(f"SELECT * FROM pages WHERE id = {kwargs['pk']}")  # expect: safe
        run(f"SELECT * FROM pages WHERE name = '{kwargs['name']}'")  # expect: error
        for key, value in kwargs.items():
            run(f"SELECT * FROM pages WHERE name = '{value}'")  # expect: error

    def rows(self):
        run(f"SELECT * FROM pages WHERE id = {self.kwargs['pk']}")  # expect: safe
        run(f"SELECT * FROM pages WHERE tag = '{self.kwargs.get('tag')}'")  # expect: safe
        run(f"SELECT * FROM pages WHERE name = '{self.kwargs.get('name')}'")  # expect: error
        run("SELECT * FROM pages WHERE name = '{name}'".format(**self.kwargs))  # expect: error
        run("SELECT * FROM pages WHERE name = '%(name)s'" % self.kwargs)  # expect: error


class TwoRoutes(View):
    def get(self, request, pk):
        run(f"SELECT * FROM pages WHERE id = {pk}")  # expect: error


class Base(View):
    def get(self, request, pk):
        run(f"SELECT * FROM pages WHERE id = {pk}")  # expect: error


class Heir(Base):
    pass


class AlsoInRouter(ViewSet):
    def retrieve(self, request, pk):
        run(f"SELECT * FROM pages WHERE id = {pk}")  # expect: error


class Aliased(View):
    def get(self, request, pk):
        run(f"SELECT * FROM pages WHERE id = {pk}")  # expect: error


class Nested(View):
    def get(self, request, pk, name):
        run(f"SELECT * FROM pages WHERE name = '{name}'")  # expect: error


class Unrouted(View):
    def get(self, request, pk):
        run(f"SELECT * FROM pages WHERE id = {pk}")  # expect: error


class Delegating(View):
    def get(self, request, pk):
        run(f"SELECT * FROM pages WHERE id = {pk}")  # expect: error

    def post(self, request, pk):
        return self.get(request, request.POST["page"])


class ChangesParts(View):
    def dispatch(self, request, *args, **kwargs):
        self.kwargs["pk"] = request.GET["page"]
        return super().dispatch(request, *args, **kwargs)

    def rows(self):
        run(f"SELECT * FROM pages WHERE id = {self.kwargs['pk']}")  # expect: error


class ChangesKeywords(View):
    def dispatch(self, request, *args, **kwargs):
        return super().dispatch(request, pk=request.GET["page"])

    def get(self, request, pk):
        run(f"SELECT * FROM pages WHERE id = {pk}")  # expect: error


class PassesOn(View):
    def dispatch(self, request, *args, **kwargs):
        return super().dispatch(request, *args, **kwargs)

    def get(self, request, pk):
        run(f"SELECT * FROM pages WHERE id = {pk}")  # expect: safe


class Offered(View):
    def get(self, request, pk):
        run(f"SELECT * FROM pages WHERE id = {pk}")  # expect: error


def also_called(request, pk):
    run(f"SELECT * FROM pages WHERE id = {pk}")  # expect: error


def called_with_number(request, pk):
    run(f"SELECT * FROM pages WHERE id = {pk}")  # expect: safe


def caller(request):
    also_called(request, request.GET["page"])
    called_with_number(request, 1)
