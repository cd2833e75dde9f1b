import sqlite3

from flask import Flask, request

app = Flask(__name__)
db = sqlite3.connect("shop.db")


class Loaded:
    def __init__(self):
        self.order = "id"

    def load(self, settings):
        for name, value in settings.items():
            setattr(self, name, value)

    def run(self):
        db.execute(f"SELECT * FROM items ORDER BY {self.order}")  # expect: error


class Updated:
    def __init__(self, **settings):
        self.order = "id"
        self.size = "10"
        self.__dict__.update(settings)

    def run(self):
        db.execute(f"SELECT * FROM items ORDER BY {self.order}")  # expect: error
        db.execute(f"SELECT * FROM items LIMIT {self.size}")  # expect: safe


class Named:
    order = group = size = table = "id"

    def load(self, text):
        setattr(self, "order", text)
        self.__dict__["group"] = text
        object.__setattr__(self, "size", text)

    def run(self):
        db.execute(f"SELECT * FROM items ORDER BY {self.order}")  # expect: error
        db.execute(f"SELECT * FROM items GROUP BY {self.group}")  # expect: error
        db.execute(f"SELECT * FROM items LIMIT {self.size}")  # expect: error
        db.execute(f"SELECT * FROM {self.table}")  # expect: safe


class Limited:
    def __init__(self):
        self.table = "items"
        self.order = "id"

    def load(self, settings):
        for name in ("order", "size"):
            setattr(self, name, settings[name])
        for name, value in settings.items():
            setattr(self, f"user_{name}", value)
            if name in ("title", "colour"):
                vars(self)[name] = value

    def __setstate__(self, state):
        self.__dict__.update(state)

    def copy(self):
        other = Limited()
        other.__dict__ = self.__dict__.copy()
        return other

    def run(self):
        db.execute(f"SELECT * FROM items ORDER BY {self.order}")  # expect: error
        db.execute(f"SELECT * FROM {self.table}")  # expect: safe


class Plain:
    order = "id"

    def run(self):
        db.execute(f"SELECT * FROM items ORDER BY {self.order}")  # expect: error


class Guarded:
    def __init__(self):
        self._order = "id"
        self._size = "10"

    @property
    def order(self):
        return self._order

    @order.setter
    def order(self, value):
        self._order = value

    @property
    def size(self):
        return self._size

    @size.setter
    def size(self, value):
        if not value.isdigit():
            raise ValueError(value)
        self._size = value

    def run(self):
        db.execute(f"SELECT * FROM items ORDER BY {self._order}")  # expect: error
        db.execute(f"SELECT * FROM items LIMIT {self._size}")  # expect: safe


@app.get("/methods")
def in_methods():
    Loaded().load(request.args)
    Updated(order=request.args["order"]).run()
    Updated(size="20").run()
    Named().load(request.args["order"])
    Limited().load(request.args)
    guarded = Guarded()
    guarded.order = request.args["order"]
    guarded.size = request.args["size"]


@app.get("/outside")
def from_outside():
    plain = Plain()
    plain.order = "name"
    vars(plain).update(request.args)
    db.execute(f"SELECT * FROM items ORDER BY {plain.order}")  # expect: error
    plain.order = "name"
    db.execute(f"SELECT * FROM items ORDER BY {plain.order}")  # expect: safe


@app.get("/undone")
def check_undone():
    plain = Plain()
    if plain.order in ("id", "name"):
        plain.__dict__ |= request.args
        db.execute(f"SELECT * FROM items ORDER BY {plain.order}")  # expect: error


class Defaults:
    sort = "id"
    group = "id"
    fixed = "id"

    @classmethod
    def sort_by(cls, value):
        setattr(cls, "sort", value)


class Options:
    column = "id"

    @classmethod
    def load(cls, values):
        for key, value in values.items():
            setattr(cls, key, value)


@app.post("/defaults")
def set_on_classes():
    Defaults.sort_by(request.args["sort"])
    setattr(Defaults, "group", request.args["group"])
    Options.load(request.args)


def read_from_classes():
    db.execute(f"SELECT * FROM items ORDER BY {Defaults.sort}")  # expect: error
    db.execute(f"SELECT * FROM items GROUP BY {Defaults.group}")  # expect: error
    db.execute(f"SELECT * FROM items ORDER BY {Defaults.fixed}")  # expect: safe
    db.execute(f"SELECT * FROM items ORDER BY {Options.column}")  # expect: error
