import base64
from statistics import median
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from dash import html

from core.review.summary import counted_lengths
from core.services.analysis.overview import listed_users
from core.services.analysis.refresh import refresh
from core.services.analysis.users import analysis_of
from core.simulate import simulate_users
from core.store.cohort import cohort
from core.store.database import Store
from core.store.queue import CycleFilter, counts
from dashboard.components.wording import link, user_link
from dashboard.figures.user_view import timeline_of, view_of
from dashboard.pages.cohort.overview import cohort_page
from dashboard.web.app import create_site
from tests.factories import add_user, during, menstruation, on, ring, thermometer
from tests.harness import act, client_for, page_text
from tests.importing import rows

ODD_IDS = ["a/b", "/a/b", "a//b/", "a/../b", "50% ?#&+", "Zoë 李", "two\nlines", "</script><b>"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("users") / "store.duckdb") as store:
        for one in simulate_users(8, seed=2):
            add_user(store, one.user.user_id, one.readings, one.entries)
        years = ring((28,) * 20)
        add_user(
            store, "long", years.select(~during(years, 100, 109)), menstruation(*range(1, 560, 28))
        )
        add_user(store, "diary", None, menstruation(1, 29, 57))
        add_user(store, "no start", thermometer([36.5] * 9))
        add_user(store, "one reading", thermometer([36.5]), menstruation(1))
        add_user(store, "empty")
        for age, user_id in enumerate(ODD_IDS):
            add_user(store, user_id, thermometer([36.5] * (age + 2)))
        refresh(store, forecasts=False)
        yield create_site(store)


@pytest.fixture(scope="module")
def client(site):
    return client_for(site, "viewer")


def values(typed):
    return np.frombuffer(base64.b64decode(typed["bdata"]), typed["dtype"])


def curve(site, name, **query):
    figure = timeline_of(site.store, view_of(analysis_of(site.store, "long"), query))
    [trace] = [trace for trace in figure["data"] if trace["name"] == name]
    return values(trace["x"]).astype("M8[ms]"), values(trace["y"])


@pytest.mark.parametrize("index", range(len(ODD_IDS)))
def test_any_id_opens_her_own_page(client, index):
    assert f"{index + 2} Mar 2025" in page_text(client, user_link(ODD_IDS[index]))


@pytest.mark.parametrize("user_id", ["diary", "no start", "one reading", "empty"])
@pytest.mark.parametrize("view", ["", "?view=report", "?view=summary"])
def test_thin_records_have_a_page_and_a_report(client, user_id, view):
    assert "31 years" in page_text(client, user_link(user_id) + view)


@pytest.mark.parametrize(
    "path, shown",
    [
        ("/users/nobody", "Nothing"),
        ("/users/long?from=soon&to=later", "Give the date"),
        ("/users/long?from=9999-12-31&to=0001-01-01&unit=K&source=x", "Timeline"),
        ("/users?sort=password&page=99999999999999999999", "user-list"),
        ("/users?page=-1&search=%25", "1 of 21 users"),
    ],
)
def test_bad_links(client, path, shown):
    assert shown.lower() in page_text(client, path).lower()


def test_detail_returns_on_zoom_at_the_same_level(site):
    window = {"from": str(on(200)), "to": str(on(207))}
    overview, detail = (curve(site, "Readings", **query)[0] for query in ({}, window))
    inside = [
        np.sum((x >= np.datetime64(on(200))) & (x < np.datetime64(on(201))))
        for x in (overview, detail)
    ]
    assert inside[0] == 2 and inside[1] > 100
    (coarse_x, coarse), (fine_x, fine) = (
        curve(site, "Smoothed", **query) for query in ({}, window)
    )
    noon = np.datetime64(on(204))
    assert coarse[np.searchsorted(coarse_x, noon)] == pytest.approx(
        fine[np.searchsorted(fine_x, noon)], abs=0.03
    )


@pytest.mark.parametrize("name", ["Readings", "Smoothed"])
@pytest.mark.parametrize("query", [{}, {"from": str(on(90)), "to": str(on(120))}])
def test_a_gap_is_a_gap_at_any_zoom(site, name, query):
    times, celsius = curve(site, name, **query)
    before, after = np.searchsorted(times, np.array([on(99), on(111)], "M8[D]"))
    assert np.isnan(celsius[before:after]).any()
    assert np.isfinite(celsius[[before, after]]).all()


def test_fahrenheit(site):
    assert np.nanmean(curve(site, "Smoothed", unit="F")[1]) == pytest.approx(
        37.05 * 1.8 + 32, abs=0.1
    )


def test_every_bar_and_step_opens_as_many_cycles_as_it_shows(site):
    links = [
        part for part in cohort_page(cohort(site.store), 0)._traverse() if isinstance(part, html.A)
    ]
    shown = [
        (each.href, each.title.split(": ")[1].split()[0])
        for each in links
        if getattr(each, "title", None)
    ]
    shown += [
        (each.href, each.children[2].children) for each in links if len(each.children or ()) == 4
    ]
    assert len(shown) > 40
    for href, cycles in shown:
        chosen = CycleFilter.parse(dict(parse_qsl(urlsplit(href).query)))
        assert counts(site.store, chosen, "viewer").chosen == int(cycles), href


def test_the_cohort_says_when_it_is_not_current(store):
    client = client_for(create_site(store), "viewer")
    assert "No users yet" in page_text(client, "/cohort")
    add_user(store, "new", ring(), menstruation(1, 29, 57))
    assert "not current" in page_text(client, "/cohort")
    assert "Analysis pending (1)" in page_text(client, "/users")
    refresh(store, forecasts=False)
    assert "not current" not in page_text(client, "/cohort")
    assert "Analysis pending (0)" in page_text(client, "/users")


def test_her_median_is_one_figure_that_the_export_rebuilds(site):
    exported = {}
    for row in rows(site.store, "cycles", "in_median", "length_days", "user_id"):
        if row.startswith("true"):
            _, days, user_id = row.split(" ", 2)
            exported.setdefault(user_id, []).append(int(days))
    assert len(exported["long"]) == 12 and exported["diary"] == [28, 28]
    for user in listed_users(site.store):
        lengths = counted_lengths(analysis_of(site.store, user.user_id))
        assert exported.get(user.user_id, []) == lengths
        assert user.median_length == (median(lengths) if lengths else None)


@pytest.mark.parametrize(
    "field, typed",
    [
        ("min_density", "0,8"),
        ("max_density", "80"),
        ("min_length", "28.5"),
        ("max_length", "9" * 5000),
        ("of_user", "nobody"),
        ("of_user", " "),
        ("status", "lost"),
    ],
    ids=lambda text: text[:12],
)
def test_a_bad_export_filter_is_refused_beside_its_field(site, field, typed):
    admin = client_for(site, "admin")
    answer = act(admin, "export", table="cycles", format="csv", **{field: typed}).text
    assert f'"field":"{field}"' in answer and "download" not in answer
    assert "Which cycles" in page_text(admin, link("/data/export", **{field: typed}))
