import logging
import sqlite3

db = sqlite3.connect("shop.db")


def a_name(table):
    return db.execute(f"SELECT id FROM {table}")


def a_statement_without_parameters(name):
    db.execute(f"CREATE TABLE t (a TEXT DEFAULT '{name}')")
    db.execute(f"PRAGMA table_info('{name}')")
    db.executescript(f"DELETE FROM users WHERE name = '{name}'")
    db.execute(f"SELECT 1; DELETE FROM users WHERE name = '{name}'")


def a_place_without_parameters(name):
    db.execute(f"SELECT id AS '{name}' FROM users")
    db.execute(f"SELECT id FROM '{name}'")
    db.execute(f"SELECT id FROM users WHERE data = X'{name}'")
    db.execute(f'SELECT id FROM users WHERE role = "{name}"')


def text_that_would_not_be_a_number(least):
    db.execute(f"SELECT role FROM users GROUP BY role HAVING count(*) > {least}")
    db.execute(f"SELECT id FROM users WHERE id + 1 > {least}")


def more_than_one_value(ids, value_sql):
    db.execute(f"SELECT name FROM users WHERE id IN ({ids})")
    db.execute(f"INSERT INTO users VALUES ({ids})")
    db.execute(f"UPDATE users SET role = {value_sql}")


def used_twice(name):
    query = f"SELECT id FROM users WHERE name = '{name}'"
    logging.info(query)
    return db.execute(query)


def run_in_a_loop(name):
    query = f"SELECT id FROM users WHERE name = '{name}'"
    for name in "ab":
        db.execute(query)


def changed_before_the_call(name):
    query = f"SELECT id FROM users WHERE name = '{name}'"
    name = name.upper()
    return db.execute(query)


def replaced_on_one_path(name, everyone):
    query = f"SELECT id FROM users WHERE name = '{name}'"
    if everyone:
        query = "SELECT id FROM users"
    return db.execute(query)


def escaped(name):
    name = name.replace("'", "\\'")
    return db.execute(f"SELECT id FROM users WHERE name = '{name}'")


def quoted_elsewhere(name):
    value = f"'{name}'"
    return db.execute(f"SELECT id FROM users WHERE name = {value}")


def padded(name):
    return db.execute(f"SELECT id FROM users WHERE name = '{name:>10}'")


def effects_in_order(names):
    return db.execute(f"SELECT id FROM {names.pop()} WHERE name = '{names.pop()}'")


def unknown_order(name, first, last, values):
    return db.execute(f"SELECT id FROM users WHERE {first} AND name = '{name}' AND {last}", values)


def comment_in_the_way(name):
    return db.execute(
        "SELECT id FROM users WHERE name = '"  # Exact.
        + name
        + "'"
    )


def words_of_sql(most="ALL", when=None):
    db.execute(f"SELECT id FROM users LIMIT {most}")
    when = when or "CURRENT_DATE"
    db.execute(f"UPDATE users SET seen = {when}")


def values_added_later(name, role):
    query = "SELECT id FROM users WHERE role = ?"
    values = []
    if name:
        query += f" AND name = '{name}'"
    values.append(role)
    return db.execute(query, values)


def values_used_twice(name):
    query = "SELECT id FROM users WHERE id > ?"
    values = [0]
    if name:
        query += f" AND name = '{name}'"
    db.execute("SELECT count(*) FROM users WHERE id > ?", values)
    return db.execute(query, values)


def a_list_of_names(columns):
    return db.execute(f"SELECT {', '.join(columns)} FROM users")


def a_list_of_names_beside_a_table(columns, table):
    return db.execute(f"SELECT {', '.join(columns)} FROM {table}")
