"""DuckDB: the schema, its migrations and every query on it."""
