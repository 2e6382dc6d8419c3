"""/data: import with a preview, taking an import back, and export."""

from dashboard.pages.data import demo, exporting, history, importing, start
from dashboard.pages.data.uploads import Uploads
from dashboard.web.site import Site


def register(site: Site) -> None:
    """Adds both tabs, and all their actions."""
    uploads = Uploads(site)
    start.register(site, uploads)
    importing.register(site, uploads)
    for part in (history, exporting, demo):
        part.register(site)
