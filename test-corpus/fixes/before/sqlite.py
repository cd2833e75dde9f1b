import sqlite3

from flask import Flask, request

app = Flask(__name__)
db = sqlite3.connect("shop.db")


def f_string(name: str):
    return db.execute(f"SELECT id FROM users WHERE name = '{name}'").fetchall()


def unknown_type(name):
    return db.execute(f"SELECT id FROM users WHERE name = '{name}'").fetchall()


def percent(name, role):
    return db.execute("SELECT id %% 2 FROM users WHERE name = '%s' AND role = '%s'" % (name, role)).fetchall()


def percent_keeps_a_name(name, table="users"):
    return db.execute("SELECT id FROM %s WHERE name = '%s'" % (table, name)).fetchall()


def percent_by_key(name):
    return db.execute("SELECT id FROM users WHERE name = '%(n)s'" % {"n": name}).fetchall()


def format_method(name, table="users"):
    return db.execute("SELECT '{{}}' FROM {} WHERE name = '{}'".format(table, name)).fetchall()


def format_by_name(name):
    return db.execute("SELECT '{{}}' FROM users WHERE name = '{n}' OR role = '{n}'".format(n=name)).fetchall()


def sum_of_strings(name):
    return db.execute("SELECT id FROM users WHERE name = '" + name + "' AND id > 0").fetchall()


def sum_with_a_number(number):
    return db.execute("SELECT name FROM users WHERE id = " + str(number)).fetchall()


def sum_on_lines(name):
    sql = (
        "SELECT id FROM users"  # Not the role.
        + " WHERE name = '"
        + name
        + "'"
    )
    return db.execute(sql).fetchall()


def like(term):
    return db.execute(f"SELECT id FROM users WHERE name LIKE '%{term}%'").fetchall()


def doubled_quote(name):
    return db.execute(f'SELECT id FROM users WHERE name <> \'o\'\'{name}\'').fetchall()


def limit(count):
    return db.execute(f"SELECT id FROM users ORDER BY id LIMIT {count}").fetchall()


def among_bound_values(name):
    return db.execute(
        f"SELECT id FROM users WHERE id > ? AND name = '{name}' AND role = ?",
        (0, "guest"),
    ).fetchall()


def after_one_bound_value(name):
    return db.execute(f"SELECT id FROM users WHERE id > ? AND name = '{name}'", (0,)).fetchall()


def after_a_variable_of_values(name):
    values = [0]
    return db.execute(f"SELECT id FROM users WHERE id > ? AND name = '{name}'", values).fetchall()


def named_values(name):
    return db.execute(f"SELECT id FROM users WHERE id > :least AND name = '{name}'", {"least": 0}).fetchall()


def block_of_text(name):
    query = f"""
        SELECT id
        FROM users
        WHERE name = '{name}'
    """
    cursor = db.cursor()
    cursor.execute(
        query,  # Runs it.
    )
    return cursor.fetchall()


def variable_used_again(name):
    query = f"SELECT id FROM users WHERE name = '{name}'"
    first = db.execute(query).fetchall()
    query = f"SELECT id FROM users WHERE role = '{name}'"
    return first + db.execute(query).fetchall()


def appended(name):
    query = "SELECT id FROM users"
    query += f" WHERE name = '{name}'"
    return db.execute(query).fetchall()


def optional_parts(name, role=None):
    query = "SELECT id FROM users WHERE 1 = 1"
    if name:
        query += f" AND name = '{name}'"
    if role:
        query += " AND role = '" + role + "'"
    query += " ORDER BY id"
    return db.execute(query).fetchall()


def side_by_side(name, role=None):
    count = "SELECT count(*) FROM users WHERE 1 = 1"
    query = "SELECT id FROM users WHERE 1 = 1"
    if name:
        count += f" AND role = '{role}'"
        query += f" AND name = '{name}'"
    return db.execute(count).fetchall() + db.execute(query).fetchall()


def beside_a_list_of_values(name, role):
    query = "SELECT id FROM users WHERE id > ?"
    values = [0]
    if name:
        query += f" AND name = '{name}'"
    if role:
        query += " AND role = ?"
        values.append(role)
    return db.execute(query, values).fetchall()


def in_brackets(name):
    query = "SELECT id FROM users WHERE name = '%s'" % (name)
    return db.execute(query).fetchall()


def list_in_a_variable(name):
    names = [name, "alice"]
    quoted = ", ".join(f"'{each}'" for each in names)
    return db.execute(f"SELECT id FROM users WHERE name IN ({quoted})").fetchall()


def list_between_quotes(name):
    names = [name, "alice"]
    return db.execute("SELECT id FROM users WHERE name IN ('" + "','".join(names) + "')").fetchall()


def insert(name):
    db.execute(f"INSERT INTO users (id, name) VALUES (9, '{name}')")
    return db.execute("SELECT name FROM users").fetchall()


@app.get("/")
def view():
    name = request.args["name"]
    return db.execute(f"SELECT id FROM users WHERE name = '{name}'").fetchall()
