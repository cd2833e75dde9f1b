class Store:
    def sorted_rows(self, column):
        return self.db.execute(f"SELECT * FROM billing ORDER BY {column}")  # expect: safe
