"""The figures of a study, as vector files at the width of a journal's page."""

import io
from collections.abc import Iterator

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, StrMethodFormatter

from core.review.funnel import Unusable
from core.services import Store
from core.services.models.scorers import scorer_title
from core.services.models.scoring import ScoreReport
from core.services.publication import StudyData
from core.services.publication.cohort import Characteristic
from dashboard.components import scores
from dashboard.components.wording import count, percent
from dashboard.figures import style
from dashboard.publication.curves import example_figure
from dashboard.publication.tables import scored_against

WIDTH_INCHES = 7.0  # two columns of most journals
PRINT_STYLE: dict = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "pdf.fonttype": 42,  # TrueType, which journals ask for
    "svg.hashsalt": "cyclescope",  # the same data give the same bytes
    "text.parse_math": False,  # a scorer's name may hold dollar signs
}
UNDATED: dict[str, dict] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
# By characteristic: the name of its figure, and what is counted.
DISTRIBUTIONS = {
    Characteristic.LENGTH: ("cycle-length", "Cycles"),
    Characteristic.FOLLICULAR: ("follicular-phase", "Cycles"),
    Characteristic.LUTEAL: ("luteal-phase", "Cycles"),
    Characteristic.CYCLES_A_USER: ("cycles-a-user", "Users"),
    Characteristic.DENSITY: ("density", "Cycles"),
}
LOG_FLOOR = 0.6  # below one, so that a single cycle has a bar
# The flow diagram, in shares of its size.
SPINE_X, BRANCH_X, TOP_Y, BOTTOM_Y = 0.2, 0.42, 0.93, 0.08


def drawn(store: Store, study: StudyData) -> Iterator[tuple[str, str, dict[str, bytes]]]:
    """Each figure's name, its caption, and its files by format."""
    with matplotlib.rc_context(PRINT_STYLE):
        for name, caption, figure in _figures(store, study):
            if study.is_simulated:
                figure.supxlabel("Simulated data", x=0.995, ha="right", size=7, color=style.MUTED)
            yield name, caption, {form: _saved(figure, form) for form in UNDATED}


def _figures(store: Store, study: StudyData) -> Iterator[tuple[str, str, Figure]]:
    yield "flow-diagram", "Inclusion of cycles, step by step.", _flow(study)
    for measure, (name, counted) in DISTRIBUTIONS.items():
        if values := study.cohort.values[measure]:
            caption = (
                f"{measure}, for {len(values):,} {counted.lower()}. The dashed line is the median. "
                "The logarithmic scale on the right shows the tails; no value is cut off."
            )
            yield f"distribution-{name}", caption, _distribution(values, measure, counted)
    for kind, example in study.examples.best.items():
        yield f"example-{kind}", *example_figure(store, kind, example, WIDTH_INCHES)
    if study.scores:
        caption = f"Scores, with 95% intervals over users. {scored_against(study.scores)}"
        yield "scores", caption, _scores(study.scores)


def _saved(figure: Figure, form: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=form, metadata=UNDATED[form])
    return file.getvalue()


def _flow(study: StudyData) -> Figure:
    figure = Figure((0.7 * WIDTH_INCHES, 4.2))
    axes = figure.subplots()
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.set_axis_off()
    cohort = study.cohort
    analysed = count(study.users - study.failed_users, "user")
    included = count(cohort.included_users, "user")
    box = {"boxstyle": "square,pad=0.7", "facecolor": "white", "linewidth": 0.7}
    ends = {
        TOP_Y: f"Recorded\n{count(cohort.cycles, 'cycle')} of {analysed}",
        BOTTOM_Y: f"Usable\n{count(cohort.usable, 'cycle')} of {included}",
    }
    first, last = (
        axes.text(SPINE_X, y, words, ha="center", va="center", weight="bold", bbox=box)
        for y, words in ends.items()
    )
    arrow = {"arrowstyle": "-|>", "color": "black", "linewidth": 0.7, "shrinkA": 0, "shrinkB": 6}
    axes.annotate("", (0.5, 1), (0.5, 0), last, first, arrowprops=arrow | {"shrinkA": 6})
    heights = np.linspace(TOP_Y, BOTTOM_Y, len(Unusable) + 2)[1:-1]
    for why, y in zip(Unusable, heights, strict=True):
        words = f"{study.limits.criteria[why]}: {cohort.left_out[why]:,}"
        axes.text(BRANCH_X, y, words, va="center", bbox=box)
        axes.annotate("", (BRANCH_X, y), (SPINE_X, y), arrowprops=arrow)
    return figure


def _distribution(values: list[float], title: str, counted: str) -> Figure:
    figure = Figure((WIDTH_INCHES, 2.4))
    linear, logarithmic = figure.subplots(1, 2, sharex=True)
    edges = np.arange(round(min(values)), round(max(values)) + 2) - 0.5
    heights, _ = np.histogram(values, edges)
    for axes in linear, logarithmic:
        axes.stairs(heights, edges, fill=True, color=style.ACCENT, alpha=0.75)
        axes.axvline(float(np.median(values)), color="black", linewidth=0.7, linestyle="--")
        axes.set_xlabel(title)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    linear.set_ylabel(counted)
    linear.yaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    logarithmic.set(yscale="log", ylabel=f"{counted}, logarithmic")
    logarithmic.set_ylim(bottom=LOG_FLOOR)
    logarithmic.yaxis.set_minor_formatter(NullFormatter())
    for axes in linear, logarithmic:
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    return figure


def _scores(report: ScoreReport) -> Figure:
    group = report.preferred.everyone
    shown = {
        scores.BRIER: ("Forecasts of fertile days", scores.forecasters(group)),
        scores.ERROR: ("Estimates of ovulation", scores.estimators(group)),
    }
    rows = max(len(models) for _, models in shown.values())
    figure = Figure((WIDTH_INCHES, 0.8 + 0.2 * rows))
    axes: Axes
    for axes, (column, (title, models)) in zip(figure.subplots(1, 2), shown.items(), strict=True):
        for row, model in enumerate(models):
            value, low, high = group.measures[model][column.measure]
            axes.plot([low, high], [row, row], color=style.ACCENT, linewidth=1)
            axes.plot(value, row, "o", color=style.ACCENT, markersize=3.5)
        names = list(map(scorer_title, models))
        if column is scores.ERROR:  # which is small for a model that dates only the plain cycles
            dated = (percent(group.measures[model]["dated"].value) for model in models)
            names = [f"{name} ({share} dated)" for name, share in zip(names, dated, strict=True)]
        axes.set_yticks(range(len(models)), names)
        axes.set(title=title, xlabel=f"{column.title} (lower is better)")
        axes.set_xlim(left=0)
        axes.set_ylim(len(models), -1)
        axes.grid(axis="y", color=style.GRID)
    return figure
