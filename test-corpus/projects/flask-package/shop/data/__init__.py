from .connection import fetch as fetch_all
from .users import *
