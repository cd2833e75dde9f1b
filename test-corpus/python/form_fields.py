from django.db import connection

from django import forms


class Q(forms.Form):
    d = forms.DateField()
    q = forms.CharField()


def v(request):
    f = Q(request.GET)
    if f.is_valid():
        c = connection.cursor()
        c.execute(f"SELECT * FROM t WHERE d > '{f.cleaned_data['d']}'")  # expect: safe
        c.execute(f"SELECT * FROM t WHERE d > '{f.cleaned_data['q']}'")  # expect: error
