import sqlite3
from flask import Flask, request, abort, g, session

app = Flask(__name__)
db = sqlite3.connect("a.db")


@app.before_request
def t():
    g.tenant = request.headers["X-Tenant"]


@app.route("/x")
def a():
    db.execute(f"SELECT * FROM {g.tenant}.users")  # expect: error
