"""/cohort/clean: previewing and accepting suggestions in bulk, and the batches so far."""

from collections import Counter
from functools import partial
from typing import Any

from dash import html

from core.review.batches import BatchRule
from core.review.funnel import START_FIXES
from core.services.analysis.overview import cohort
from core.services.background.jobs import Job, JobKind, State
from core.services.review import batches
from core.services.review.batches import Batch, BatchPreview
from core.services.review.checking import preview_sample
from core.types import Progress, Refusal, Role, SuggestionKind
from dashboard.components import basics, batch_words
from dashboard.components.basics import card, empty_state, notice, table
from dashboard.components.forms import Form, submit_button
from dashboard.components.review_words import SUGGESTION_NAMES
from dashboard.components.wording import count, link, moment, number
from dashboard.pages.cohort.frame import CLEANING, frame, job_state, typed_number
from dashboard.pages.cohort.tiles import LEGEND, tile
from dashboard.web.actions import Ask, Done, Values, beside
from dashboard.web.site import Query, Site, current_account

PREVIEW, ACCEPT, UNDO = Form("batch-preview"), Form("batch-accept"), Form("batch-undo")
USUAL_RULE = BatchRule(START_FIXES, 0.9)
SUBTITLE = "A batch is recorded as automatic, approves nothing, and skips what a person decided."
MAX_SEED_DIGITS = 6


def register(site: Site) -> None:
    """Adds the tab and its actions."""
    store = site.store

    @site.page(CLEANING, Role.REVIEWER, "Clean in bulk")
    def layout(query: Query) -> html.Div:
        if not current_account().may(Role.ADMIN):
            return frame(CLEANING, SUBTITLE, _batches(batches.batches(store), may_undo=False))
        job = _preview_job(site, query.get("preview", ""))
        previewed = job.result if job else None
        seed = query.get("sample", "")[:MAX_SEED_DIGITS]
        return frame(
            CLEANING,
            SUBTITLE,
            _outcome(site.jobs.latest(JobKind.BATCH), query.get("done", "")),
            _choice(cohort(store).waiting, previewed.rule if previewed else USUAL_RULE, job),
            _preview(site, job, int(seed) if seed.isdecimal() else 0)
            if job and previewed
            else None,
            _batches(batches.batches(store), may_undo=True),
        )

    @site.action(PREVIEW, Role.ADMIN)
    def start_preview(values: Values) -> Done:
        kinds = tuple(kind for kind in SuggestionKind if values[kind])
        confidence = typed_number(values, "confidence")
        with beside("confidence" if kinds else SuggestionKind.MOVE_START):
            rule = BatchRule(kinds, confidence)
        for old in site.jobs.recent():  # a preview is large, so only the newest is kept
            if old.kind is JobKind.BATCH_PREVIEW:
                old.cancel()
                old.result = None
        job = site.jobs.start(JobKind.BATCH_PREVIEW, partial(batches.preview, store, rule))
        return Done(go=link(CLEANING, preview=job.id))

    @site.action(ACCEPT, Role.ADMIN)
    def accept(values: Values) -> Done:
        job = _preview_job(site, values["preview"])
        if not (job and job.result):
            raise Refusal("This preview has been accepted, or replaced by a newer one.")
        previewed, job.result = job.result, None
        work = partial(_accept, site, current_account().name, previewed)
        return Done(go=link(CLEANING, done=site.jobs.start(JobKind.BATCH, work).id))

    @site.action(UNDO, Role.ADMIN)
    def undo(values: Values) -> Done | Ask:
        batch = batches.find_batch(store, values.get("step", 0, type=int))
        if not values.confirmed:
            what = (
                f"This undoes {count(batch.in_force, 'decision')}, and their suggestions come "
                "back. Those in cycles that a person has decided since are kept."
            )
            return Ask(f"Undo batch {batch.step}?", what, "Undo the batch")
        work = partial(_undo, site, current_account().name, batch.step)
        return Done(go=link(CLEANING, done=site.jobs.start(JobKind.BATCH, work).id))


def _accept(site: Site, account: str, previewed: BatchPreview, progress: Progress) -> str:
    accepted = batches.accept(site.store, account, previewed, progress)
    site.refresh()
    return batch_words.accepted_words(accepted)


def _undo(site: Site, account: str, step: int, progress: Progress) -> str:
    undone = batches.undo_batch(site.store, account, step)
    site.refresh()
    return batch_words.undone_words(undone, batches.find_batch(site.store, step))


def _preview_job(site: Site, job_id: str) -> Job | None:
    latest = site.jobs.latest(JobKind.BATCH_PREVIEW)
    return latest if latest and str(latest.id) == job_id else None


def _outcome(job: Job | None, asked_id: str) -> Any:
    """The state of an accept or an undo. How it ended is told only to whoever began it."""
    if not job or (job.finished and str(job.id) != asked_id):
        return None
    return notice(job.result, "good") if job.state is State.DONE else job_state(job)


def _choice(waiting: Counter[str], rule: BatchRule, job: Job | None) -> html.Section:
    def box(kind: SuggestionKind) -> Any:
        cycles = html.Span(f" · {count(waiting[kind], 'cycle')}", className="muted")
        return PREVIEW.checkbox(kind, [SUGGESTION_NAMES[kind], cycles], kind in rule.kinds)

    title = "Choose suggestions"
    if job and not job.finished:
        return card(title, job_state(job))
    kinds = html.Fieldset(
        [html.Legend("Kinds"), *map(box, SuggestionKind)], className="batch-kinds"
    )
    least = PREVIEW.text("confidence", "Least confidence, 0 to 1", f"{rule.min_confidence:g}")
    note = "Confidences are calibrated for starts and fevers. Look closely at any other kind."
    last_row = html.Div([least, submit_button("Preview")], className="fields")
    return card(title, PREVIEW.layout(kinds, last_row), job_state(job), note=note)


def _preview(site: Site, job: Job, seed: int) -> html.Section:
    previewed: BatchPreview = job.result
    summary = html.P(" ".join(batch_words.preview_sentences(previewed)), id="batch-summary")
    if not previewed.changes:
        return card("Preview", summary)
    if previewed.generation != site.store.generation:
        return card("Preview", notice(batches.OUTDATED, "warn"))
    tiles = [tile(site, each) for each in preview_sample(site.store, previewed, seed)]
    another = link(CLEANING, preview=job.id, sample=seed + 1)
    actions = [
        basics.link("Another sample", another, className="button"),
        ACCEPT.button(f"Accept all {previewed.counts.total():,}", "primary", preview=job.id),
    ]
    sample = html.P(f"A random sample. {LEGEND}", className="muted small")
    note = f"Nothing has changed yet. The rule: {batch_words.rule_words(previewed.rule)}."
    grid = html.Div(tiles, className="batch-tiles")
    return card("Preview", summary, sample, grid, note=note, actions=actions)


def _batches(made: list[Batch], may_undo: bool) -> html.Section:
    def row(batch: Batch) -> list[Any]:
        actions: list[Any] = []
        if batch.in_force:
            address = f"{CLEANING}/{batch.step}"
            actions = [basics.link("Check a sample", address, className="button small")]
        if batch.in_force and may_undo:
            actions.append(UNDO.button("Undo", "danger", small=True, step=batch.step))
        return [
            batch.step,
            f"{moment(batch.made_at)}, by {batch.account}",
            batch_words.rule_words(batch.rule).capitalize(),
            number(batch.accepted),
            number(batch.in_force),
            batch_words.error_words(batch).capitalize(),
            html.Div(actions, className="row end"),
        ]

    if not made:
        return card("Batches", empty_state("No batch yet", "An admin previews and accepts one."))
    headings = ["Batch", "Made", "Rule", "Accepted", "In force", "Error rate", "Actions"]
    return card("Batches", table(headings, map(row, made), numeric=[3, 4, 6]))
