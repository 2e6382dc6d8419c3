"""/cohort/clean/<batch>: checking a random sample of a batch."""

from dash import html

from core.services.review.batches import find_batch
from core.services.review.checking import check, sample_to_check
from core.types import Role
from dashboard.components.basics import card, empty_state, link, notice
from dashboard.components.batch_words import error_words, rule_words
from dashboard.components.forms import Form
from dashboard.components.wording import count
from dashboard.pages.cohort.frame import CLEANING, frame
from dashboard.pages.cohort.tiles import LEGEND, tile
from dashboard.web.actions import Done, Values
from dashboard.web.site import Query, Site, current_account

CHECK = Form("batch-check")
SUBTITLE = "Tick each decision that is wrong. Saving undoes those, and sends them to the queue."


def register(site: Site) -> None:
    """Adds the page and its action."""
    store = site.store

    @site.page(f"{CLEANING}/<int:step>", Role.REVIEWER, "Check a batch")
    def layout(query: Query, step: int) -> html.Div:
        batch, sample = find_batch(store, step), sample_to_check(store, step)
        shown = [each.decision.id for each in sample]
        tiles = [
            tile(site, each, CHECK.checkbox(f"wrong-{each.decision.id}", "Wrong"))
            for each in sample
        ]
        content: html.Div | html.Form = empty_state("Every decision has been checked")
        if sample:
            legend = html.P(LEGEND, className="muted small")
            grid = html.Div(tiles, className="batch-tiles")
            submit = f"Save {count(len(sample), 'check')}"
            content = CHECK.layout(legend, grid, submit=submit, step=step, shown=shown)
        rate = notice(f"Error rate: {error_words(batch)}.", "info")
        note = f"{count(batch.accepted, 'decision')}: {rule_words(batch.rule)}."
        back = link("All batches", CLEANING, className="button")
        whole = card(f"A random sample of batch {step}", rate, content, note=note, actions=[back])
        return frame(CLEANING, SUBTITLE, whole)

    @site.action(CHECK, Role.REVIEWER)
    def save(values: Values) -> Done:
        batch = find_batch(store, values.get("step", 0, type=int))
        shown = values.getlist("shown", type=int)
        wrong = {each for each in shown if values[f"wrong-{each}"]}
        staying = check(store, current_account().name, batch.step, shown, wrong)
        message = f"Saved. Error rate: {error_words(find_batch(store, batch.step))}."
        if staying:
            message += f" Not undone, as later work rests on it: {count(len(staying), 'decision')}."
        return Done(message)
