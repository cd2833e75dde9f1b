from flask import request
from peewee import SQL, Model, SqliteDatabase, TextField
from playhouse.dataset import DataSet

db = SqliteDatabase("pets.db")


class Pet(Model):
    name = TextField()


def find_pet():
    name = request.args["name"]
    db.execute_sql(f"SELECT * FROM pet WHERE name = '{name}'")  # expect: error
    db.execute_sql("SELECT * FROM pet WHERE name = ?", (name,))  # expect: ok
    Pet.raw(f"SELECT * FROM pet WHERE name = '{name}'")  # expect: error
    Pet.raw("SELECT * FROM pet WHERE name = ?", name)  # expect: ok
    Pet.select().order_by(SQL(name))  # expect: error
    db.execute(Pet.select().where(Pet.name == name))  # expect: ok
    DataSet(db).query(request.args["sql"])  # expect: error
    DataSet(db).query("SELECT * FROM pet WHERE name = ?", [name])  # expect: ok
