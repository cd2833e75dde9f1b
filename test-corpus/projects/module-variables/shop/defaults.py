SCHEMA = "other"
