import sqlite3

from flask import Flask, request

app = Flask(__name__)
db = sqlite3.connect("shop.db")


def f_string(name: str):
    return db.execute("SELECT id FROM users WHERE name = ?", (name,)).fetchall()


def unknown_type(name):
    return db.execute("SELECT id FROM users WHERE name = ?", (str(name),)).fetchall()


def percent(name, role):
    return db.execute("SELECT id % 2 FROM users WHERE name = ? AND role = ?", (str(name), str(role))).fetchall()


def percent_keeps_a_name(name, table="users"):
    return db.execute("SELECT id FROM %s WHERE name = ?" % (table,), (str(name),)).fetchall()


def percent_by_key(name):
    return db.execute("SELECT id FROM users WHERE name = ?", (str(name),)).fetchall()


def format_method(name, table="users"):
    return db.execute("SELECT '{{}}' FROM {} WHERE name = ?".format(table), (str(name),)).fetchall()


def format_by_name(name):
    return db.execute("SELECT '{}' FROM users WHERE name = ? OR role = ?", (str(name), str(name))).fetchall()


def sum_of_strings(name):
    return db.execute("SELECT id FROM users WHERE name = ? AND id > 0", (name,)).fetchall()


def sum_with_a_number(number):
    return db.execute("SELECT name FROM users WHERE id = ?", (number,)).fetchall()


def sum_on_lines(name):
    sql = (
        "SELECT id FROM users"  # Not the role.
        + " WHERE name = ?"
    )
    return db.execute(sql, (name,)).fetchall()


def like(term):
    return db.execute("SELECT id FROM users WHERE name LIKE ?", (f"%{term}%",)).fetchall()


def doubled_quote(name):
    return db.execute('SELECT id FROM users WHERE name <> ?', (f"o'{name}",)).fetchall()


def limit(count):
    return db.execute("SELECT id FROM users ORDER BY id LIMIT ?", (int(count),)).fetchall()


def among_bound_values(name):
    return db.execute(
        "SELECT id FROM users WHERE id > ? AND name = ? AND role = ?",
        (0, str(name), "guest"),
    ).fetchall()


def after_one_bound_value(name):
    return db.execute("SELECT id FROM users WHERE id > ? AND name = ?", (0, str(name))).fetchall()


def after_a_variable_of_values(name):
    values = [0]
    return db.execute("SELECT id FROM users WHERE id > ? AND name = ?", (*values, str(name))).fetchall()


def named_values(name):
    return db.execute("SELECT id FROM users WHERE id > :least AND name = :name", {"least": 0, "name": str(name)}).fetchall()


def block_of_text(name):
    query = """
        SELECT id
        FROM users
        WHERE name = ?
    """
    cursor = db.cursor()
    cursor.execute(
        query,  # Runs it.
        (str(name),),
    )
    return cursor.fetchall()


def variable_used_again(name):
    query = "SELECT id FROM users WHERE name = ?"
    first = db.execute(query, (str(name),)).fetchall()
    query = "SELECT id FROM users WHERE role = ?"
    return first + db.execute(query, (str(name),)).fetchall()


def appended(name):
    query = "SELECT id FROM users"
    query += " WHERE name = ?"
    return db.execute(query, (str(name),)).fetchall()


def optional_parts(name, role=None):
    query = "SELECT id FROM users WHERE 1 = 1"
    query_params = []
    if name:
        query += " AND name = ?"
        query_params.append(str(name))
    if role:
        query += " AND role = ?"
        query_params.append(role)
    query += " ORDER BY id"
    return db.execute(query, query_params).fetchall()


def side_by_side(name, role=None):
    count = "SELECT count(*) FROM users WHERE 1 = 1"
    count_params = []
    query = "SELECT id FROM users WHERE 1 = 1"
    query_params = []
    if name:
        count += " AND role = ?"
        count_params.append(str(role))
        query += " AND name = ?"
        query_params.append(str(name))
    return db.execute(count, count_params).fetchall() + db.execute(query, query_params).fetchall()


def beside_a_list_of_values(name, role):
    query = "SELECT id FROM users WHERE id > ?"
    values = [0]
    if name:
        query += " AND name = ?"
        values.append(str(name))
    if role:
        query += " AND role = ?"
        values.append(role)
    return db.execute(query, values).fetchall()


def in_brackets(name):
    query = "SELECT id FROM users WHERE name = ?"
    return db.execute(query, (str(name),)).fetchall()


def list_in_a_variable(name):
    names = [name, "alice"]
    quoted = ", ".join("?" for _ in names)
    return db.execute(f"SELECT id FROM users WHERE name IN ({quoted})", (*map(str, names),)).fetchall()


def list_between_quotes(name):
    names = [name, "alice"]
    return db.execute("SELECT id FROM users WHERE name IN (" + ", ".join("?" for _ in names) + ")", (*names,)).fetchall()


def insert(name):
    db.execute("INSERT INTO users (id, name) VALUES (9, ?)", (str(name),))
    return db.execute("SELECT name FROM users").fetchall()


@app.get("/")
def view():
    name = request.args["name"]
    return db.execute("SELECT id FROM users WHERE name = ?", (name,)).fetchall()
