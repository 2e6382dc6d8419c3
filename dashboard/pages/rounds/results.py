"""A round's page: progress, agreement, and the answers side by side."""

from collections import Counter
from collections.abc import Mapping

from dash import html

from core.models.agreement.pairs import Agreement
from core.models.registry import model_label
from core.review.rounds import Round
from core.services import Store
from core.services.access import find_account
from core.services.models.scorers import Scorer
from core.services.rounds.planning import find_round, set_adjudicator
from core.services.rounds.reading import close_round
from core.services.rounds.results import (
    RoundResults,
    Standing,
    answered_counts,
    references_for,
    results_of,
)
from core.types import Role
from dashboard.components.basics import badge, card, link, page, page_header, stat, table
from dashboard.components.forms import Filters, Form
from dashboard.components.scores import AGREEMENT_ROWS
from dashboard.components.wording import count, day, moment, number
from dashboard.components.wording import link as address
from dashboard.pages.rounds.words import ROUNDS, answer_words, labellers, round_link
from dashboard.web.actions import Ask, Done, Values
from dashboard.web.site import Query, Site, current_account

CLOSE, ADJUDICATOR = Form("close-round"), Form("set-adjudicator")
REFERENCE = Filters("round-reference")
SHOWN_MEASURES = ("mae_days", "within_1", "within_2", "kappa_anovulatory")
SHOWN_CYCLES = 200


def register(site: Site) -> None:
    """Adds the page and its actions."""
    store = site.store

    @site.page(f"{ROUNDS}/<name>", Role.VIEWER, "Blind round")
    def layout(query: Query, name: str) -> html.Div:
        read, references = find_round(store, name), references_for(store)
        against = next((each for each in references if each.name == query.get("against")), None)
        results = results_of(store, read, against)
        standings = Counter(each.standing for each in results.outcomes)
        tiles = [stat(each.value, number(standings[each])) for each in Standing]
        pairs = {" and ".join(pair): each for pair, each in results.between_readers.items()}
        intervals = "With 95% intervals, which need five users. Kappa is for anovulation."
        return page(
            _header(read, len(results.outcomes)),
            html.Div(tiles, className="stats"),
            _progress(store, read, len(results.outcomes)),
            card("Between readers", _agreements("Readers", pairs), note=intervals),
            _against(read, results, references, against),
            _cycles(read, results),
        )

    @site.action(CLOSE, Role.ADMIN)
    def close(values: Values) -> Done | Ask:
        read = find_round(store, values["round"])
        if not values.confirmed:
            body = "Every reader’s answers so far become final, and nobody can add to them."
            return Ask(f"Close {read.name}?", body, "Close the round")
        close_round(store, read, current_account().name)
        return Done(f"Closed {read.name}.", go=round_link(read.name))

    @site.action(ADJUDICATOR, Role.ADMIN)
    def hand_over(values: Values) -> Done:
        set_adjudicator(store, values["round"], values["account"], current_account().name)
        return Done(f"{values['account']} is the adjudicator.")


def _header(read: Round, cycles: int) -> html.Div:
    facts = (
        f"{count(cycles, 'cycle')} ({read.chosen_by}), drawn with seed {read.seed} on "
        f"{moment(read.made_at)}. Readers agree within {count(read.tolerance_days, 'day')}. "
        f"Adjudicator: {read.adjudicators[-1]}."
    )
    actions: list = [badge("Closed") if read.closed_at else badge("Open", "info")]
    if current_account().may(Role.ADMIN) and not read.closed_at:
        actions.append(CLOSE.button("Close the round", "danger", round=read.name))
    return page_header(f"Blind round {read.name}", facts, actions)


def _progress(store: Store, read: Round, cycles: int) -> html.Section:
    answered, rows = answered_counts(store, read), []
    for reader, handed_in_at in read.readers.items():
        account = find_account(store, reader)
        if handed_in_at:
            state = badge(f"Handed in, {moment(handed_in_at)}", "good")
        elif account and account.may(Role.REVIEWER):
            state = badge("Reading", "info")
        else:
            state = badge("Can no longer answer. Closing the round hands in for her", "warn")
        rows.append([reader, f"{answered[reader]:,} of {cycles:,}", state])
    choice = ADJUDICATOR.select("account", "Adjudicator", labellers(store), read.adjudicators[-1])
    form = ADJUDICATOR.layout(choice, submit="Change", row=True, round=read.name)
    return card(
        "Progress",
        table(["Reader", "Answered", "State"], rows),
        form if current_account().may(Role.ADMIN) else None,
        note="A reader’s answers are shown and counted once she has handed them in.",
    )


def _agreements(heading: str, agreements: Mapping[str, Agreement]) -> html.Div:
    columns = [each for each in AGREEMENT_ROWS if each.measure in SHOWN_MEASURES]
    headers = [heading, "Cycles", "Both date", *(column.title for column in columns)]
    rows = [
        [
            name,
            number(agreement.cycles),
            number(agreement.cycles_dated),
            *(column.with_interval(agreement.measures[column.measure]) for column in columns),
        ]
        for name, agreement in agreements.items()
    ]
    return table(headers, rows, numeric=range(1, len(headers)))


def _against(
    read: Round, results: RoundResults, references: list[Scorer], against: Scorer | None
) -> html.Section:
    options = {"": "The round’s label"} | {each.name: each.title for each in references}
    choice = REFERENCE.select("against", "Reference", options, against.name if against else "")
    models = {f"{model_label(name)} (model)": each for name, each in results.models.items()}
    note = (
        "The round’s label is the adjudicator’s, or the readers’ median where they agree. It rests "
        "on their answers, and the adjudicator sees the models, so this is agreement, not accuracy."
    )
    if against:
        note = "Models estimate again without any entries that the reference is known to rest on."
    return card(
        "Against a reference",
        REFERENCE.layout(round_link(read.name), choice),
        _agreements("Scorer", {**results.readers, **models}),
        note=note,
    )


def _cycles(read: Round, results: RoundResults) -> html.Section:
    queue = {"disputed_in": read.name, "status": "all", "order": "user"}
    queue |= {"lanes": "all", "forecasts": "no"}  # or a reader who agrees would be folded away
    ordered = sorted(results.outcomes, key=lambda each: list(Standing).index(each.standing))
    rows: list[list] = []
    actions: list = []
    for each in ordered[:SHOWN_CYCLES]:
        user_id, start = each.sampled.user_id, each.sampled.cycle.start
        opens = address("/review", user=user_id, start=each.sampled.middle_day, **queue)
        is_disputed = each.standing is Standing.DISPUTED
        if is_disputed and not actions and current_account().name == read.adjudicators[-1]:
            actions = [link("Adjudicate", opens, className="button primary")]
        rows.append(
            [
                link(f"{user_id}, {day(start)}", opens),
                *(answer_words(each.answers.get(reader)) for reader in read.readers),
                answer_words(each.settled),
                badge(each.standing.value, "warn" if is_disputed else "plain"),
            ]
        )
    note = (
        "The adjudicator decides in the workbench: she sets the day (o), flags anovulation (1) or "
        "clears the day (c). Approving the estimate is no answer of her own."
    )
    if len(ordered) > SHOWN_CYCLES:
        note += f". The first {SHOWN_CYCLES} cycles are listed, and the export of labels has all"
    headers = ["Cycle", *read.readers, "Label", "State"]
    return card("Answers", table(headers, rows), note=note, actions=actions)
