"""Files that people bring, read into the same three tables: readings, entries and users."""
