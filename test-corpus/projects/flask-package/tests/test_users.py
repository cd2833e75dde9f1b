from shop.data import fetch_all


def test_lookup(name):
    assert fetch_all(f"SELECT * FROM shop_users WHERE name = '{name}'")  # expect: note
