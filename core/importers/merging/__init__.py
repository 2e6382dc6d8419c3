"""The second half of an import: staged rows are compared with the stored ones, user by user."""
