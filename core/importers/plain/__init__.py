"""Any table that is no app's export: what its headings say, and how its rows are laid out."""
