def index(store):
    return store.sorted_rows("total")
