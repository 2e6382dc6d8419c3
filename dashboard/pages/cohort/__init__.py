"""/cohort: from the store as it is to a study: its figures, cleaning in bulk, and the report."""

from dashboard.pages.cohort import checking, cleaning, overview, report
from dashboard.web.site import Site


def register(site: Site) -> None:
    """Adds the tabs."""
    for tab in overview, cleaning, checking, report:
        tab.register(site)
