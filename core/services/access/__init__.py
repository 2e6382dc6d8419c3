"""Who may come in: accounts, tokens and the access log."""
