import sqlite3
from flask import Flask, request, abort, g, session

app = Flask(__name__)
db = sqlite3.connect("a.db")


class Repo:
    def get(self, key):
        db.execute(f"SELECT * FROM t WHERE id = {key}")  # expect: error


class Svc:
    def __init__(self, repo):
        self.repo = repo

    def get(self, key):
        return self.repo.get(key)


svc = Svc(Repo())


@app.route("/x")
def a():
    return svc.get(request.args["id"])
