import sqlite3

from flask_restful import Resource, inputs, reqparse

db = sqlite3.connect("shop.db")
parser = reqparse.RequestParser()
parser.add_argument("name", type=str)
parser.add_argument("count", type=int)
parser.add_argument("page", type=inputs.int_range(1, 9))
parser.add_argument("sort", choices=("name", "price"))


class Items(Resource):
    def get(self):
        args = parser.parse_args()
        db.execute(f"SELECT * FROM items WHERE name = '{args['name']}'")  # expect: error
        db.execute(f"SELECT * FROM items LIMIT {args['count']} OFFSET {args.get('page')}")  # expect: ok
        db.execute(f"SELECT * FROM items ORDER BY {args['sort']}")  # expect: ok

    def post(self):
        own = reqparse.RequestParser().add_argument("count", location="json")
        args = own.parse_args()
        db.execute(f"UPDATE items SET count = {args['count']}")  # expect: error
