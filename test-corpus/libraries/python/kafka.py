import sqlite3

from aiokafka import AIOKafkaConsumer, ConsumerRecord
from confluent_kafka import Consumer
from kafka import KafkaConsumer

db = sqlite3.connect("shop.db")


def iterate():
    for record in KafkaConsumer("orders"):
        db.execute("SELECT price FROM items WHERE name = ?", (record.value,))  # expect: ok
        db.execute(f"SELECT price FROM items LIMIT {record.offset}")  # expect: ok


def poll():
    message = Consumer({"group.id": "shop"}).poll(1.0)
    db.execute(f"SELECT price FROM items WHERE name = '{message.value().decode()}'")  # expect: error
    db.execute(f"SELECT price FROM items LIMIT {message.offset()}")  # expect: ok


async def fetch():
    record = await AIOKafkaConsumer("orders").getone()
    db.execute(f"SELECT price FROM items WHERE name = '{record.key.decode()}'")  # expect: error
    db.execute(f"SELECT price FROM items LIMIT {record.offset}")  # expect: ok


def store(record: ConsumerRecord):
    db.execute(f"SELECT price FROM items WHERE name = '{record.value}'")  # expect: error
    db.execute(f"SELECT price FROM items LIMIT {record.partition}")  # expect: ok
