import psycopg2

cursor = psycopg2.connect("dbname=shop").cursor()


def percent_signs(name: str):
    cursor.execute(f"SELECT id % 2 FROM users WHERE role LIKE 'g%' AND name = '{name}'")


def percent_operator_stays(table, name: str):
    cursor.execute("SELECT id FROM %s WHERE role LIKE 'g%%' AND name = '%s'" % (table, name))


def doubled_already(name: str):
    cursor.execute(f"SELECT id FROM users WHERE name LIKE '{name}%%' AND role = %s", ["guest"])


def named(name: str, values):
    cursor.execute(f"SELECT id FROM users WHERE role = %(role)s AND name = '{name}'", values)


def typed_literal(days):
    cursor.execute(f"SELECT id FROM users WHERE seen > now() - INTERVAL '{days} days'")


def clause_that_may_hold_a_percent_sign(name: str, clause):
    cursor.execute(f"SELECT id FROM users WHERE name = '{name}' AND {clause}")
