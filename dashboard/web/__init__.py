"""The web plumbing that every page shares: the app, the guard, sign-ins and the shell."""
