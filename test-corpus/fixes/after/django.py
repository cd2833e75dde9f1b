from django.contrib.auth.models import User
from django.db import connection
from django.db.models.expressions import RawSQL


def raw(request):
    return User.objects.raw("SELECT * FROM auth_user WHERE username = %s", [request.GET["name"]])


def expression(request):
    name = request.GET["name"]
    return User.objects.annotate(hit=RawSQL("username LIKE %s", [f"%{name}%"])).filter(hit=True)


def with_a_cursor(request):
    with connection.cursor() as cursor:
        cursor.execute("SELECT id FROM auth_user WHERE email LIKE %s", ["%@" + request.GET['domain']])
        return cursor.fetchall()
