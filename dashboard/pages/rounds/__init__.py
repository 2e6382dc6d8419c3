"""Blind reading: /rounds and each round's page, and /reading, where a reader labels."""

from dashboard.pages.rounds import listing, reading, results
from dashboard.web.site import Site


def register(site: Site) -> None:
    """Adds the three pages, with their actions and routes."""
    listing.register(site)
    results.register(site)
    reading.register(site)
