class Store:
    def sorted_rows(self, column):
        return self.db.execute(f"SELECT * FROM orders ORDER BY {column}")  # expect: error
