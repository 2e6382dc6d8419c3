"""/admin: accounts, API tokens, the access log, backups and failed analyses."""

from dashboard.pages.admin import access, accounts, backups, failures, tokens
from dashboard.web.site import Site


def register(site: Site) -> None:
    """Adds every admin tab."""
    for tab in (accounts, tokens, access, backups, failures):
        tab.register(site)
