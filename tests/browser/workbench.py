"""Building a store to review, and working the workbench as a person does."""

from core.services.analysis.refresh import refresh
from core.store.database import Store
from tests.factories import add_user, menstruation, on

# Where Plotly really drew a time. The product works this out without Plotly's private names.
PIXEL_OF = """ms => {
    const plot = document.querySelector("#cycle-chart .js-plotly-plot");
    const box = plot.getBoundingClientRect(), axis = plot._fullLayout.xaxis;
    return [box.left + axis._offset + axis.l2p(ms), box.top + 90];
}"""
SLOWER_THAN_A_DOUBLE_CLICK_MS = 650


def build(path, users):
    """`users` holds, by id, her readings, the days of her starts, and any further entries."""
    with Store(path) as store:
        for user_id, (readings, starts, *entries) in users.items():
            add_user(store, user_id, readings, [*menstruation(*starts), *entries])
        refresh(store)
    return path


def cycle(visit, server, user, day, role="reviewer", **options):
    page = visit(server, f"/review?user={user}&start={on(day)}", role, **options)
    ready(page)
    return page


def ready(page):
    drawn = "#review:not([aria-busy]) #cycle-chart .scatterlayer path"
    page.wait_for_selector(drawn, state="attached")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        page.wait_for_selector("#review:not([aria-busy])")


def spot(page, day, days_later=0.4):
    """Where this day of the record is on the chart."""
    return page.evaluate(PIXEL_OF, (on(day).toordinal() - 719_163 + days_later) * 86_400_000)


def x_range(page):
    plot = "document.querySelector('#cycle-chart .js-plotly-plot')"
    return page.evaluate(f"{plot}._fullLayout.xaxis.range")


def history(page):
    return page.locator(".review-line b")
