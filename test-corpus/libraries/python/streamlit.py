import streamlit as st

conn = st.connection("shop", type="sql")
name = st.text_input("Name")
limit = st.number_input("Rows", step=1)

conn.query(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error
conn.query("SELECT price FROM items WHERE name = :name", params={"name": name})  # expect: ok
conn.query(f"SELECT price FROM items LIMIT {limit}")  # expect: ok
conn.query(f"SELECT price FROM items ORDER BY {st.query_params['sort']}")  # expect: error
conn.query(f"SELECT price FROM items WHERE shop = '{st.secrets['shop']}'")  # expect: note
