from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.postgres.hooks.postgres import PostgresHook
from flask import request


def load():
    day = request.args["day"]
    hook = PostgresHook("warehouse")
    hook.get_records(f"SELECT * FROM events WHERE day = '{day}'")  # expect: error
    hook.get_first("SELECT * FROM events WHERE day = %s", parameters=(day,))  # expect: ok
    hook.run(sql=f"DELETE FROM events WHERE day = '{day}'")  # expect: error
    hook.run("DELETE FROM events WHERE day = %s", parameters=(day,))  # expect: ok
    SQLExecuteQueryOperator(task_id="drop", sql=f"DROP TABLE events_{day}")  # expect: error
    SQLExecuteQueryOperator(task_id=f"drop_{day}", sql="DROP TABLE staging")  # expect: ok
