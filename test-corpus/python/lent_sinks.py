from flask import Flask, request, abort, g, session

app = Flask(__name__)

from flask_sqlalchemy import SQLAlchemy

dbx = SQLAlchemy()


@app.route("/x")
def a():
    return U.query.filter(dbx.text(f"name = '{request.args['s']}'")).all()  # expect: error


@app.route("/x")
def b():
    return dbx.session.execute(dbx.text(f"SELECT * FROM t WHERE name = '{request.args['s']}'")).all()  # expect: error
