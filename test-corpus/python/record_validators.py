from typing import Annotated

from fastapi import FastAPI
from pydantic import AfterValidator, BaseModel, model_validator

from shop import db

app = FastAPI()


def _identifier(value):
    if not value.isidentifier():
        raise ValueError(value)
    return value


class Page(BaseModel):
    column: Annotated[str, AfterValidator(_identifier)]
    sort: str
    group: str

    @model_validator(mode="after")
    def known_order(self):
        if self.sort not in {"id", "name"} or not self.group:
            raise ValueError(self.sort)
        return self


@app.post("/items")
def items(page: Page):
    db.execute(f"SELECT {page.column} FROM items")  # expect: safe
    db.execute(f"SELECT * FROM items ORDER BY {page.sort}")  # expect: safe
    db.execute(f"SELECT * FROM items GROUP BY {page.group}")  # expect: error
