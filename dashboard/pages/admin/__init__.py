"""/admin: accounts, API tokens, the access log and backups."""

from dashboard.pages.admin import access, accounts, backups, tokens
from dashboard.web.site import Site


def register(site: Site) -> None:
    for tab in (accounts, tokens, access, backups):
        tab.register(site)
