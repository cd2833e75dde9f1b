import psycopg2
import pymysql


class PostgresStore:
    def set_zone(self, cursor, zone):
        cursor.execute("SET TIME ZONE '%s'" % zone.replace("'", "''"))  # expect: note


class Store:
    def set_zone(self, cursor, zone):
        cursor.execute("SET time_zone = '%s'" % zone.replace("'", "''"))  # expect: warning
