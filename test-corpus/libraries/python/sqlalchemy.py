import sqlalchemy as sa
from flask import request
from sqlalchemy import literal_column, select, text

engine = sa.create_engine("postgresql:///shop")
orders = sa.table("orders", sa.column("buyer"))


def find_orders():
    name = request.args["name"]
    with engine.connect() as conn:
        conn.execute(text(f"SELECT * FROM orders WHERE buyer = '{name}'"))  # expect: error
        conn.execute(text("SELECT * FROM orders WHERE buyer = :name"), {"name": name})  # expect: ok

        conn.execute(select(orders).where(sa.text(f"buyer = '{name}'")))  # expect: error
        conn.execute(select(orders).where(orders.c.buyer == name))  # expect: ok
        conn.execute(select(orders).where(orders.c.buyer.like(f"%{name}%")))  # expect: ok

        conn.execute(select(orders).order_by(literal_column(name)))  # expect: error
        conn.execute(select(orders).order_by(sa.column(name)))  # expect: ok
        conn.execute(select(sa.column(name, is_literal=True)))  # expect: error
        conn.execute(select(sa.column(name, is_literal=False)))  # expect: ok
        conn.execute(select(sa.column(sa.quoted_name(name, quote=False))))  # expect: error
        conn.execute(select(sa.column(sa.quoted_name(name, False))))  # expect: error
        conn.execute(select(sa.column(sa.quoted_name(name, True))))  # expect: ok
        conn.execute(select(sa.column(sa.quoted_name(name, None))))  # expect: ok
        conn.execute(select(orders).suffix_with(f"LIMIT {name}"))  # expect: error
        conn.execute(select(orders).with_hint(orders, f"USE INDEX ({name})"))  # expect: error
        conn.execute(select(sa.extract(name, orders.c.day)))  # expect: error
        conn.execute(select(sa.func.extract(name, orders.c.day)))  # expect: error
        conn.execute(select(sa.extract("year", orders.c.day)))  # expect: ok
        conn.execute(sa.DDL(f"DROP TABLE {name}"))  # expect: error

        conn.exec_driver_sql(f"SELECT * FROM {name}")  # expect: error
        conn.exec_driver_sql(f"SELECT * FROM {engine.dialect.identifier_preparer.quote(name)}")  # expect: ok


def custom_operator():
    key = request.args["key"]
    return sa.column("data").op(f"->> '{key}' =")("a")  # expect: error
