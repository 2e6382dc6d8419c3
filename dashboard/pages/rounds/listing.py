"""/rounds: the rounds of blind reading, and beginning another."""

from urllib.parse import parse_qsl, urlsplit

from dash import html

from core.review.rounds import Round
from core.services.review.filters import USUAL_DAYS_APART, QueueFilter
from core.services.rounds.planning import RoundPlan, all_rounds, begin_round, check_plan
from core.types import Refusal, Role
from dashboard.components.basics import badge, card, empty_state, link, page, page_header, table
from dashboard.components.forms import Form
from dashboard.components.wording import count, moment
from dashboard.pages.review.place import Place
from dashboard.pages.rounds.words import ROUNDS, labellers, round_link
from dashboard.web.actions import Ask, Done, FieldRefusal, Values, beside
from dashboard.web.blinding import READING_PATH
from dashboard.web.site import Query, Site, current_account

BEGIN = Form("begin-round")
USUAL_CYCLES = 100
USABLE = QueueFilter(funnel="usable")


def register(site: Site) -> None:
    """Adds the page and its action."""
    store = site.store

    @site.page(ROUNDS, Role.VIEWER, "Blind reading")
    def layout(_query: Query) -> html.Div:
        rows = [_row(each) for each in reversed(all_rounds(store))]
        listed = table(["Round", "State", "Handed in", "Adjudicator", "Begun"], rows)
        purpose = "Several readers label one sample, and see no model and no other reader."
        return page(
            page_header("Blind reading", purpose),
            card(
                "Rounds",
                listed
                if rows
                else empty_state("No rounds yet", "An admin draws a sample and names its readers."),
            ),
            _new_round(labellers(store)) if current_account().may(Role.ADMIN) else None,
        )

    @site.action(BEGIN, Role.ADMIN)
    def begin(values: Values) -> Done | Ask:
        plan, name = _plan(values), current_account().name
        if not values.confirmed:
            return _question(plan, len(check_plan(store, plan)))
        new = begin_round(store, plan, name)
        next_page = READING_PATH if name in new.readers else round_link(new.name)
        return Done(f"Began {new.name}.", go=next_page)


def _row(read: Round) -> list:
    handed_in = sum(map(bool, read.readers.values()))
    return [
        link(read.name, round_link(read.name)),
        badge("Closed") if read.closed_at else badge("Open", "info"),
        f"{handed_in} of {count(len(read.readers), 'reader')}",
        read.adjudicators[-1],
        moment(read.made_at),
    ]


def _new_round(accounts: dict[str, str]) -> html.Section:
    boxes = [
        BEGIN.checkbox("reader", name, value=name, id=f"reader-{name}", ml="md")
        for name in accounts
    ]
    settings = [
        BEGIN.text("name", "Name"),
        BEGIN.text("cycles", "Cycles", str(USUAL_CYCLES)),
        BEGIN.text("seed", "Seed", "1"),
        BEGIN.text("tolerance", "Days that readers may differ", str(USUAL_DAYS_APART)),
        BEGIN.select("adjudicator", "Adjudicator", accounts),
    ]
    form = BEGIN.layout(
        html.Div(settings, className="fields"),
        html.Div([html.B("Readers"), *boxes], className="row"),
        BEGIN.text(
            "queue",
            "Draw from a queue",
            description="Filter the queue on Review, and paste its address. "
            "Left empty, the sample is of all usable cycles.",
        ),
        submit="Draw the sample",
    )
    return card("Begin a round", form)


def _plan(values: Values) -> RoundPlan:
    with beside("queue"):
        chosen = _filter(values["queue"].strip())
    return RoundPlan(
        name=values["name"].strip().lower(),
        chosen=chosen,
        cycles=_whole_number(values, "cycles"),
        seed=_whole_number(values, "seed"),
        readers=values.getlist("reader"),
        adjudicator=values["adjudicator"],
        tolerance_days=_whole_number(values, "tolerance"),
    )


def _filter(address: str) -> QueueFilter:
    if not address:
        return USABLE
    before_query = address.partition("?")[0]
    if not before_query.endswith("/review"):
        raise Refusal("Paste the address of the Review page, such as /review?min_length=35.")
    query = urlsplit(address.removeprefix(before_query)).query
    return Place.parse(dict(parse_qsl(query))).filter


def _whole_number(values: Values, name: str) -> int:
    try:
        return int(values[name])
    except ValueError:
        raise FieldRefusal(name, "Type a whole number.") from None


def _question(plan: RoundPlan, candidates: int) -> Ask:
    body = [
        html.P(f"It draws {plan.cycles:,} of {count(candidates, 'cycle')} ({plan.chosen_by})."),
        html.P(
            f"The readers are {', '.join(plan.readers)}. From now until she hands in her answers, "
            "a reader and her API tokens can use nothing but the round. That includes Today."
        ),
    ]
    return Ask(f"Begin {plan.name}?", body, "Begin the round", danger=False)
