"""How imported rows enter the store and leave it. docs/record.md has the whole picture."""
