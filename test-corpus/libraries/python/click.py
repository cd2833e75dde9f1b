import sqlite3

import click


@click.command()
@click.argument("table")
def count(table):
    db = sqlite3.connect("shop.db")
    click.echo(f"SELECT sql FROM sqlite_master WHERE name = '{table}'")  # expect: ok
    db.execute(f"SELECT count(*) FROM {table}")  # expect: note
