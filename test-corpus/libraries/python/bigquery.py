from flask import request
from google.cloud import bigquery


def sales():
    region = request.args["region"]
    client = bigquery.Client()
    client.query(f"SELECT total FROM shop.sales WHERE region = '{region}'")  # expect: error
    client.query_and_wait(f"SELECT total FROM `shop.{region}`")  # expect: error
    config = bigquery.QueryJobConfig(query_parameters=[bigquery.ScalarQueryParameter("region", "STRING", region)])
    client.query("SELECT total FROM shop.sales WHERE region = @region", job_config=config)  # expect: ok
