import sqlite3

import gradio as gr

db = sqlite3.connect("shop.db")


def reply(message, history, limit):
    db.execute(f"SELECT price FROM items WHERE name = '{message}'")  # expect: error
    db.execute("SELECT price FROM items WHERE name = ?", (message,))  # expect: ok
    db.execute(f"SELECT price FROM items LIMIT {limit}")  # expect: ok


def load(request: gr.Request):
    db.execute(f"SELECT price FROM items WHERE name = '{request.query_params['name']}'")  # expect: error


def browse(table):
    db.execute(f"SELECT price FROM {table}")  # expect: ok


gr.ChatInterface(reply, additional_inputs=[gr.Slider(1, 50)])
gr.Interface(browse, gr.Dropdown(["items", "offers"]), "text")
