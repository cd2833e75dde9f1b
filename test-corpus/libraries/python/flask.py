import sqlite3

from flask import Flask, current_app, render_template_string, request
from flask.views import MethodView

app = Flask(__name__)
db = sqlite3.connect("shop.db")


@app.route("/shelves/<shelf>/<int:row>")
def shelf_items(shelf, row):
    db.execute(f"SELECT * FROM items WHERE shelf = '{shelf}'")  # expect: error
    db.execute(f"SELECT * FROM items WHERE row_number = {row}")  # expect: ok
    db.execute(f"SELECT * FROM items WHERE name = '{request.get_json()['name']}'")  # expect: error
    db.execute("SELECT * FROM items WHERE name = ?", (request.form["name"],))  # expect: ok
    db.execute(f"INSERT INTO visits VALUES ('{request.endpoint}')")  # expect: warning
    db.execute(f"SELECT * FROM items WHERE shop = '{current_app.config['SHOP']}'")  # expect: note
    db.execute(render_template_string("SELECT * FROM items ORDER BY {{ key }}", key=shelf))  # expect: error


def by_tag(tag):
    db.execute(f"SELECT * FROM items WHERE tag = '{tag}'")  # expect: error


app.add_url_rule("/tags/<tag>", view_func=by_tag)


class Item(MethodView):
    def delete(self, name):
        db.execute(f"DELETE FROM items WHERE name = '{name}'")  # expect: error
        db.execute("DELETE FROM items WHERE name = ?", (name,))  # expect: ok
