PREFIX = "shop_"
USERS = PREFIX + "users"
SORTABLE = frozenset({"name", "joined"})
