from flask import request


def index(store):
    return store.sorted_rows(request.args["sort"])
