import re
import sqlite3
from flask import Flask, request, abort, g, session

app = Flask(__name__)
db = sqlite3.connect("a.db")


def validate(t):
    if not re.fullmatch(r"\w+", t):
        return False, "bad"
    return True, None


@app.route("/x")
def a():
    t = request.args["t"]
    ok, err = validate(t)
    if not ok:
        return err, 400
    db.execute(f"SELECT * FROM {t}")  # expect: safe
