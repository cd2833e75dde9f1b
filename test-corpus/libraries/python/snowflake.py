import snowflake.connector
from flask import request
from snowflake.snowpark import Session
from snowflake.snowpark.functions import sql_expr


def sales(session: Session):
    region = request.args["region"]
    conn = snowflake.connector.connect()
    conn.cursor().execute(f"SELECT total FROM sales WHERE region = '{region}'")  # expect: error
    conn.cursor().execute("SELECT total FROM sales WHERE region = %s", (region,))  # expect: ok
    conn.execute_string(f"USE SCHEMA {region}; SELECT total FROM sales")  # expect: error
    session.sql(f"SELECT total FROM sales WHERE region = '{region}'")  # expect: error
    session.sql("SELECT total FROM sales WHERE region = ?", params=[region])  # expect: ok
    session.table("sales").filter(sql_expr(f"region = '{region}'"))  # expect: error
