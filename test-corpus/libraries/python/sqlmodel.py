from flask import request
from sqlmodel import Field, Session, SQLModel, select, text


class Hero(SQLModel, table=True):
    name: str = Field(primary_key=True)


def find_hero(session: Session):
    name = request.args["name"]
    session.exec(select(Hero).where(text(f"name = '{name}'")))  # expect: error
    session.exec(select(Hero).where(Hero.name == name))  # expect: ok
