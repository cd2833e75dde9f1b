import sqlite3

import typer

app = typer.Typer()


@app.command()
def head(table: str, rows: int):
    db = sqlite3.connect("shop.db")
    typer.echo(f"SELECT sql FROM sqlite_master WHERE name = '{table}'")  # expect: ok
    db.execute(f"SELECT * FROM {table}")  # expect: note
    db.execute(f"SELECT * FROM items LIMIT {rows}")  # expect: ok
