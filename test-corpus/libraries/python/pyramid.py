import sqlite3

from pyramid.view import view_config

db = sqlite3.connect("shop.db")


@view_config(route_name="items")
def items(request):
    db.execute(f"SELECT * FROM items WHERE shelf = '{request.matchdict['shelf']}'")  # expect: error
    db.execute("SELECT * FROM items WHERE name = ?", (request.params["name"],))  # expect: ok
    db.execute(f"SELECT * FROM items WHERE owner = '{request.authenticated_userid}'")  # expect: warning
