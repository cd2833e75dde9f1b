import sqlite3

from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEvent

db = sqlite3.connect("shop.db")


def lambda_handler(event, context):
    name = event["queryStringParameters"]["name"]
    db.execute(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error
    db.execute("SELECT price FROM items WHERE name = ?", (name,))  # expect: ok
    db.execute(f"INSERT INTO calls VALUES ('{context.function_name}')")  # expect: warning


def add_item(event: APIGatewayProxyEvent):
    db.execute(f"INSERT INTO items VALUES ('{event.json_body['name']}')")  # expect: error
