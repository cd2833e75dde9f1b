from flask import request

from . import defaults, settings
from . import settings as chosen


def configure(other):
    settings.ORDER = request.args["order"]
    if request.args:
        settings.LIMIT = "20"
    settings.OWNER += request.args["owner"]
    other.SCHEMA = request.args["schema"]
    defaults.SCHEMA = request.args["schema"]


def rename():
    chosen.TABLE=request.args["table"]
