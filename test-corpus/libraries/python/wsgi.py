import sqlite3

db = sqlite3.connect("pages.db")


def application(environ, start_response):
    db.execute(f"SELECT body FROM pages WHERE path = '{environ['PATH_INFO']}'")  # expect: error
    db.execute("SELECT body FROM pages WHERE path = ?", (environ["PATH_INFO"],))  # expect: ok
    start_response("200 OK", [])
    return []
