import sqlite3

from flask_wtf import FlaskForm
from wtforms import IntegerField, SelectField, StringField

db = sqlite3.connect("shop.db")


class Search(FlaskForm):
    name = StringField("Name")
    limit = IntegerField("Rows")
    table = SelectField(choices=["items", "offers"])


def search():
    form = Search()
    if form.validate_on_submit():
        db.execute(f"SELECT price FROM items WHERE name = '{form.name.data}'")  # expect: error
        db.execute("SELECT price FROM items WHERE name = ?", (form.name.data,))  # expect: ok
        db.execute(f"SELECT price FROM items LIMIT {form.limit.data}")  # expect: ok
        db.execute(f"SELECT price FROM {form.table.data}")  # expect: ok
