import sqlite3
from pathlib import Path

import jinja2
from flask import Flask, request

app = Flask(__name__)
db = sqlite3.connect("reports.db")
templates = jinja2.Environment(loader=jinja2.FileSystemLoader("queries"))
QUERIES = Path(__file__).parent / "queries"


@app.get("/sales")
def sales():
    city = request.args["city"]
    db.execute(templates.get_template("by_city.sql").render(city=city))  # expect: error
    db.execute(templates.get_template("by_year.sql").render(year=city))  # expect: safe
    db.execute(templates.get_template("by_city.sql").render(city="Oslo", unused=city))  # expect: safe
    db.execute(templates.get_template("elsewhere.sql").render(city=city))  # expect: error
    db.execute(jinja2.Template((QUERIES / "by_city.sql").read_text()).render(city=city))  # expect: error
