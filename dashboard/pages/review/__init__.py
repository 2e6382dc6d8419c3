"""/review, the workbench, and /review/sheet, the contact sheet."""

from core.services.review.queue import Claims
from dashboard.pages.review import sheet, workbench
from dashboard.web.site import Site


def register(site: Site) -> None:
    """Adds both pages, which share who has which cycles open."""
    claims = Claims(site.store)
    workbench.register(site, claims)
    sheet.register(site, claims)
