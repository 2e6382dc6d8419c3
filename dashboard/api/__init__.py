"""The HTTP API, for scripts that must reach a store while the server holds it."""

from dashboard.api.routes import register

__all__ = ["register"]
