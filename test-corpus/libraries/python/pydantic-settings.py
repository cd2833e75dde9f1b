import sqlite3

from pydantic_settings import BaseSettings


class Settings(BaseSettings):
    shop: str
    page_size: int = 20


settings = Settings()
db = sqlite3.connect("shop.db")
db.execute(f"SELECT * FROM items WHERE shop = '{settings.shop}'")  # expect: note
db.execute("SELECT * FROM items WHERE shop = ?", (settings.shop,))  # expect: ok
