"""Runs generated programs against a real database, and reports what the database did.

Usage: subject.py DRIVER OPTIONS, where OPTIONS is JSON for the driver's `connect`. Each line of
standard input is {"program": PATH, "inputs": [...]}; each line of output has one outcome an input.
"""

import contextlib
import importlib
import json
import re
import runpy
import sys
from pathlib import Path

from werkzeug.exceptions import HTTPException

DRIVER = importlib.import_module(sys.argv[1])
SCHEMA = Path(__file__).with_name("schema.sql").read_text().split(";")[:-1]


class Database:
    """One connection, which every program gets from `connect` and which records what they run."""

    def __init__(self):
        self.connection = DRIVER.connect(**json.loads(sys.argv[2]))
        self.outcome = {}
        self.reset()

    def __getattr__(self, name):
        return getattr(self.connection, name)

    def cursor(self):
        return self

    def query(self, text, *values):
        cursor = self.connection.cursor()
        cursor.execute(text, *values)
        return list(cursor.fetchall()) if cursor.description else None

    def reset(self):
        for statement in SCHEMA:
            self.query(statement)
        self.connection.commit()

    def execute(self, text, *values):
        self.outcome["sent"] = text
        self.query("BEGIN")
        try:
            rows = self.query(text, *values)
            self.outcome["structure"] = self.structure(text, values)
            tables = [self.query(f"SELECT * FROM {name}") for name in ("users", "orders")]
            self.outcome["effect"] = repr([rows, tables, self.catalog()])
            self.outcome["rows"] = sum(map(len, tables))
        except (DRIVER.Error, DRIVER.Warning, ValueError, TypeError, IndexError) as error:
            self.outcome["error"] = str(error)
            self.outcome["is_syntax_error"] = self.is_syntax_error(error)
        self.undo(text)

    def undo(self, text):
        self.connection.rollback()


class Sqlite(Database):
    def structure(self, text, values):
        """The opcodes that the statement compiles to."""
        self.connection.rollback()
        self.query("BEGIN")
        program = self.query("EXPLAIN " + text, *values)
        self.query(text, *values)
        numbers = {"Int64": "Integer", "Real": "Integer"}
        return " ".join(numbers.get(row[1], row[1]) for row in program)

    def catalog(self):
        return self.query("SELECT sql FROM sqlite_master")

    def is_syntax_error(self, error):
        signs = "syntax error|unrecognized token|incomplete input|one statement|bindings"
        return bool(re.search(signs, str(error)))


class Postgresql(Database):
    def structure(self, text, values):
        """The server's hash of the parse tree, which leaves constants out."""
        if not re.match("(?i)select|insert|update|delete", text):
            self.outcome["status"] = self.status
            return None
        plan = self.query("EXPLAIN (VERBOSE, FORMAT JSON) " + text, *values)
        with contextlib.suppress(TypeError, KeyError, IndexError):
            return str(plan[0][0][0]["Query Identifier"])
        return "several statements"

    def query(self, text, *values):
        cursor = self.connection.cursor()
        cursor.execute(text, *values)
        self.status = cursor.statusmessage
        return cursor.fetchall() if cursor.description else None

    def catalog(self):
        return self.query(
            "SELECT obj_description('users'::regclass), (SELECT count(*) FROM pg_roles),"
            " (SELECT count(rolvaliduntil) FROM pg_roles),"
            " array(SELECT attname FROM pg_attribute WHERE attrelid > 'logs_x'::regclass::oid"
            " AND attnum > 0 ORDER BY 1)"
        )

    def is_syntax_error(self, error):
        return getattr(error, "pgcode", None) == "42601"


class Mariadb(Database):
    def structure(self, text, values):
        """The server's digest of the tokens, which leaves constants out."""
        return self.query(
            "SELECT h.digest_text FROM performance_schema.events_statements_history h"
            " JOIN performance_schema.threads t USING (thread_id)"
            " WHERE t.processlist_id = connection_id() ORDER BY h.event_id DESC LIMIT 1"
        )[0][0]

    def catalog(self):
        if not self.outcome["sent"].upper().startswith("CREATE"):
            return None
        tables = [name for (name,) in self.query("SHOW TABLES")]
        return [
            [self.query(f"SHOW COLUMNS FROM `{name}`") for name in tables],
            self.query("SELECT json_value(priv, '$.account_locked') FROM mysql.global_priv"),
        ]

    def undo(self, text):
        # Definitions are committed at once.
        self.connection.rollback()
        if text.upper().startswith("CREATE") and "error" not in self.outcome:
            self.query("DROP USER IF EXISTS fresh")
            for (name,) in self.query("SHOW TABLES"):
                if name not in ("users", "orders", "logs_x"):
                    self.query("DROP TABLE `{}`".format(name.replace("`", "``")))

    def is_syntax_error(self, error):
        return error.args[:1] == (1064,)


def main():
    kinds = {"sqlite3": Sqlite, "psycopg2": Postgresql, "pymysql": Mariadb}
    database = kinds[sys.argv[1]]()
    DRIVER.connect = lambda *_, **__: database
    for line in sys.stdin:
        request = json.loads(line)
        program = runpy.run_path(request["program"])
        outcomes = []
        for value in request["inputs"]:
            database.outcome = {}
            context = program["app"].test_request_context(query_string={"v": value})
            # A fixed program may refuse text where it needs a number.
            with context, contextlib.suppress(HTTPException, ValueError):
                program["view"]()
            outcomes.append(database.outcome)
        print(json.dumps(outcomes), flush=True)


main()
