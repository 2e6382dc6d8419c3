"""The web app, the HTTP API and the command line."""
