import sqlite3

from fastapi import FastAPI
from pydantic import UUID4, BaseModel, PositiveInt, SecretStr

app = FastAPI()
db = sqlite3.connect("shop.db")


class Login(BaseModel):
    account: UUID4
    days: PositiveInt
    password: SecretStr


@app.post("/login")
def login(form: Login):
    db.execute(f"SELECT 1 FROM accounts WHERE id = '{form.account}' AND age < {form.days}")  # expect: ok
    db.execute(f"SELECT 1 FROM accounts WHERE password = '{form.password.get_secret_value()}'")  # expect: error
