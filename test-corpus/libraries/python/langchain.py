import sqlite3

from langchain_core.tools import BaseTool, StructuredTool, tool

db = sqlite3.connect("notes.db")


@tool
def search(text: str, limit: int):
    """Searches the notes."""
    db.execute(f"SELECT body FROM notes WHERE body LIKE '%{text}%'")  # expect: error
    db.execute(f"SELECT body FROM notes LIMIT {limit}")  # expect: ok


def forget(title: str):
    """Deletes a note."""
    db.execute(f"DELETE FROM notes WHERE title = '{title}'")  # expect: error


forget_tool = StructuredTool.from_function(forget)


class Count(BaseTool):
    def _run(self, table: str, run_manager=None):
        db.execute(f"SELECT count(*) FROM {table}")  # expect: error
