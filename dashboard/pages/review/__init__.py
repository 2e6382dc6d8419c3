"""/review, the workbench, and /review/sheet, the contact sheet."""

from core.services.queue import Desk
from dashboard.pages.review import sheet, workbench
from dashboard.site import Site


def register(site: Site) -> None:
    desk = Desk(site.store)
    workbench.register(site, desk)
    sheet.register(site, desk)
