"""/data: import with a preview, taking an import back, and export."""

from dashboard.pages.data import demo, exporting, importing
from dashboard.web.site import Site


def register(site: Site) -> None:
    for part in (importing, exporting, demo):
        part.register(site)
