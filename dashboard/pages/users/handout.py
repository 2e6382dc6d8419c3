"""One sheet for her to take home, in plain words. It names no day as safe."""

import datetime as dt
from statistics import median

from dash import html

from core.entries import EntryKind
from core.goals import Goal
from core.models.treatment import bears_on
from core.review.analysis import Analysis
from core.review.findings import MIN_CYCLES, NO_PERIOD_DAYS, Judgement, findings
from core.review.summary import counted, counted_lengths, follicular_days
from core.review.today.pregnancy import latest_pregnancy
from core.services import Store
from core.services.analysis.forecasts import today_of
from core.services.goals import goal_and_tags
from core.settings import FERTILE_DAYS_BEFORE
from dashboard.components.wording import day
from dashboard.figures.user_view import UserView
from dashboard.pages.users.assessment import signed_assessment

HOW_IT_WORKS = (
    "Day 1 is the first day of your period. Ovulation is when an ovary releases an egg. Your "
    "temperature rises a little afterwards, so it shows ovulation only once that has passed."
)
OBSERVING = [
    "Your record helps you and the clinic to learn what is usual for you.",
    "One odd cycle is common. A pattern over several cycles says more.",
    "If you do not want to become pregnant, use contraception on every day of your cycle.",
]
ADVICE = {
    Goal.CONCEIVE: [
        f"Your best chance is in the {FERTILE_DAYS_BEFORE} days before ovulation, and on the day.",
        "Do not wait for your temperature to rise. Sex every two or three days covers these days.",
        "Clear, slippery mucus or a positive ovulation (LH) test can mean that they have come.",
        "Good timing helps, but it often takes many cycles. Ask us about folic acid now.",
    ],
    Goal.AVOID: [
        "Your chart is not contraception. You could become pregnant on any day of your cycle.",
        "Ovulation can come earlier or later than it has before, and sperm can live for days.",
        "Illness, alcohol or a short night can look like the rise after ovulation.",
        "Use contraception every time you have sex. We can help you to choose a method.",
        "If you had sex without it, ask us or a pharmacy about emergency contraception today.",
    ],
    Goal.OBSERVE: OBSERVING,
    None: OBSERVING,
}
IF_PREGNANT = [
    "Please contact the clinic soon, to confirm it and to talk about what you want to do next.",
    "Tell us the same day if you bleed, or have pain low on one side or in your shoulder tip.",
    "Your temperature cannot tell whether a pregnancy is going well.",
    "Ask us before you start or stop any medicine.",
]
ON_A_DRUG = (
    "Medicine can change your temperature and your tests. "
    "Where this sheet differs from what the clinic told you, follow the clinic."
)
RECORDING = [
    "With a thermometer, measure as you wake, before you get up. Wear a sensor all night.",
    "Note each day of bleeding, and any test, medicine, illness, alcohol, travel or poor sleep.",
]
CONTACT = [
    "your period is late and you could be pregnant, or a pregnancy test is positive;",
    f"you have had no period for {NO_PERIOD_DAYS} days;",
    "you bleed between periods, or more heavily than is usual for you.",
]
URGENT = (
    "Get urgent care if you have strong pain low in your belly, very heavy bleeding, or feel "
    "faint, above all if you could be pregnant."
)
CAUTION = "This sheet is not a contraceptive or a diagnosis. Any day in it is an estimate."


def handout(store: Store, view: UserView) -> html.Article:
    """Her sheet, which follows her goal unless her record shows a pregnancy."""
    analysis = view.analysis
    goal = goal_and_tags(store, view.user_id).goal
    pregnancy = latest_pregnancy(analysis, today_of(analysis.record.user, store.now()))
    if pregnancy and pregnancy.ongoing:
        sections: list = [_section("Your record suggests that you are pregnant", IF_PREGNANT)]
    else:
        advice = [*ADVICE[goal], ON_A_DRUG] if _takes_a_drug(analysis) else ADVICE[goal]
        sections = [
            html.P(HOW_IT_WORKS),
            _section("What your record shows", _her_pattern(analysis, goal)),
            _section(goal.label if goal else "What this means for you", advice),
            _section("Keeping a good record", RECORDING),
            _section("Contact the clinic if", CONTACT),
        ]
    assessment = signed_assessment(analysis)
    whose = f"For {view.user_id}" + (f", from {assessment.subject}" if assessment else "")
    heading = html.Div([html.H1("Your cycle"), html.P(day(dt.date.today()))])
    content = [
        html.Header([heading, html.P(whose, className="muted")]),
        *sections,
        html.P(html.B(URGENT)),
        html.P(CAUTION, className="muted"),
    ]
    return html.Article(content, className="paper handout")


def _section(title: str, points: list[str]) -> html.Section:
    return html.Section([html.H2(title), html.Ul([html.Li(point) for point in points])])


def _takes_a_drug(analysis: Analysis) -> bool:
    record = analysis.record
    drugs = [entry for entry in record.entries if entry.kind is EntryKind.MEDICATION]
    return any(not record.cycles or bears_on(drug, record.cycles[-1]) for drug in drugs)


def _her_pattern(analysis: Analysis, goal: Goal | None) -> list[str]:
    lengths = counted_lengths(analysis)
    points = ["There are too few full cycles yet to say what is usual for you."]
    if len(lengths) >= MIN_CYCLES:
        points = [f"Your recent cycles lasted {_from_to(lengths)} days."]
        if min(lengths) != max(lengths):
            points[0] += f" A typical one lasted about {round(median(lengths))}."
    ovulations = [day for each in counted(analysis) if (day := follicular_days(each))]
    # Given these days, someone who is avoiding pregnancy could take the others for safe.
    if len(ovulations) >= MIN_CYCLES and goal is not Goal.AVOID:
        points.append(
            f"Where we could tell, ovulation came around day {_from_to(ovulations)}. "
            "It can come earlier or later next time."
        )
    unusual = [each.plain for each in findings(analysis) if each.judgement is Judgement.UNUSUAL]
    if unusual:
        points.append(f"{' '.join(unusual)} Please talk to us about this.")
    return points


def _from_to(numbers: list[int]) -> str:
    low, high = min(numbers), max(numbers)
    return str(low) if low == high else f"{low} to {high}"
