import contextlib
import html
import re
import shlex
import sqlite3
import urllib.parse
from xml.sax import saxutils

db = sqlite3.connect("shop.db")


def _check(name):
    if not name.isidentifier():
        raise ValueError(name)


def quotes_not_escaped(name):
    db.execute(f"SELECT 1 FROM d WHERE a = '{html.escape(name, quote=False)}'")  # expect: warning


def quoted_for_a_shell(name):
    db.execute(f"SELECT 1 FROM d WHERE a = {shlex.quote(name)}")  # expect: warning


def flag_in_place_of_a_count(name: str):
    name = re.sub(r"[^\w]", "", name, re.I)
    db.execute(f"SELECT * FROM {name}")  # expect: warning


def pattern_without_an_end(name: str):
    if not re.match(r"\w+", name):
        raise ValueError
    db.execute(f"SELECT * FROM {name}")  # expect: warning


def pattern_for_one_line(name: str):
    if not re.match(r"^\w+$", name, re.M):
        raise ValueError
    db.execute(f"SELECT * FROM {name}")  # expect: warning


def range_across_the_cases(name):
    if not re.fullmatch("[A-z0-9]+", name):
        raise ValueError
    db.execute(f"SELECT * FROM `{name}`")  # expect: warning


def anchors_on_one_side_each(name):
    if not re.match(r"^a|\w+$", name):
        raise ValueError
    db.execute(f"SELECT * FROM {name}")  # expect: warning


def first_quote_only(name: str):
    db.execute("SELECT 1 FROM d WHERE a = '%s'" % name.replace("'", "''", 1))  # expect: warning


def cut_after_escaping(name: str):
    db.execute("SELECT 1 FROM d WHERE a = '%s'" % name.replace("'", "''")[:64])  # expect: warning


def decoded_after_escaping(name: str):
    db.execute("SELECT 1 FROM d WHERE a = '%s'" % urllib.parse.unquote(name.replace("'", "''")))  # expect: warning


def deny_list(name):
    if not name.isprintable() or ";" in name or "--" in name:
        raise ValueError
    db.execute(f"SELECT * FROM {name}")  # expect: warning


def loop_that_only_stops(names):
    for name in names:
        if not name.isidentifier():
            break
    db.execute(f"SELECT {','.join(names)} FROM d")  # expect: warning


def error_that_is_caught(name):
    try:
        _check(name)
    except ValueError:
        print("odd name")
    db.execute(f"SELECT * FROM {name}")  # expect: warning


def error_that_is_suppressed(name):
    with contextlib.suppress(ValueError):
        _check(name)
    db.execute(f"SELECT * FROM {name}")  # expect: warning


def alternative_that_always_holds(name):
    if name == "a" or "b":
        db.execute(f"SELECT * FROM {name}")  # expect: warning


def test_that_is_not_called(name):
    if not name.isidentifier:
        raise ValueError
    db.execute(f"SELECT * FROM {name}")  # expect: warning


def error_that_is_not_raised(name):
    if not name.isidentifier():
        ValueError("bad")
    db.execute(f"SELECT * FROM {name}")  # expect: warning


def escape_that_is_dropped(name):
    name.replace("'", "''")
    db.execute(f"SELECT * FROM d WHERE a = '{name}'")  # expect: warning


def assertion_of_a_tuple(name):
    assert (name.isidentifier(), "bad")
    db.execute(f"SELECT * FROM {name}")  # expect: warning


def map_that_never_runs(names):
    map(_check, names)
    db.execute(f"SELECT {','.join(names)} FROM d")  # expect: warning


def keys_in_place_of_values(data: dict):
    for k in data:
        _check(k)
    db.execute(f"SELECT {','.join(data.values())} FROM d")  # expect: warning


def escaped_for_xml(name):
    db.execute(f"SELECT 1 FROM d WHERE a = '{saxutils.escape(name)}'")  # expect: warning


def encoded_for_a_url(name):
    db.execute(f"SELECT 1 FROM d WHERE a = '{urllib.parse.quote(name, safe='')}'")  # expect: safe
    loose = urllib.parse.quote(name, safe="'")
    db.execute(f"SELECT 1 FROM d WHERE a = '{loose}'")  # expect: warning
