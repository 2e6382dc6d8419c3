"""Her page, letter and handout, as her goal, her entries and her record change."""

import re

import pytest

from core.review.assessments import assessed_state
from core.services.analysis.explanations import explain_forecast
from core.services.analysis.forecasts import forecasts_of
from core.services.analysis.today import current_forecast, state_today
from core.services.analysis.users import analysis_of
from core.store.database import Store
from core.types import Action, Flag, Source
from dashboard.components.explanation_words import sentence
from dashboard.components.forecast import in_words
from dashboard.components.wording import day
from dashboard.figures.curves import Unit, scale_for
from dashboard.pages.users.seen import shown
from dashboard.web.app import create_site
from tests import factories
from tests.current import add_current_user, ago
from tests.factories import add_user, menstruation, on, ring
from tests.harness import act, client_for, page_text
from tests.importing import load


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("documents") / "store.duckdb") as store:
        add_user(store, "past", ring((28,) * 6), menstruation(*range(1, 168, 28)))
        for user_id in ("current", "pregnant"):
            add_current_user(store, user_id)
        yield create_site(store)


@pytest.fixture(scope="module")
def client(site):
    return client_for(site, "reviewer")


def type_in(site, client, user_id, what, date, **fields):
    seen = shown(analysis_of(site.store, user_id))
    sent = {"confirmed": "yes", "what": what, "date": str(date), **seen, **fields}
    return act(client, "entries", **sent).text


def test_the_handout_follows_her_goal_and_calls_no_day_safe(client):
    before = ""
    for goal, advice, names_a_day in [
        ("conceive", "Your best chance", True),
        ("avoid", "Use contraception every time", False),
        ("observe", "use contraception on every day", True),
    ]:
        act(client, "edit-goal", confirmed="yes", user="current", goal=goal, shown_goal=before)
        text = page_text(client, "/users/current?view=handout")
        assert advice in text
        assert ("ovulation came around day 15" in text) == names_a_day
        assert not re.search(r"\b(safe|free|infertile)\b", text, re.IGNORECASE)
        before = goal
    stale = act(client, "edit-goal", confirmed="yes", user="current", goal="avoid").text
    assert "have just been changed" in stale


def test_a_day_in_doubt_is_not_followed_by_a_window_that_opens_later(site, client):
    add_current_user(site.store, "in doubt")
    type_in(site, client, "in doubt", "menstruation", ago(2))
    text = page_text(client, "/users/in%20doubt?view=summary")
    assert "cannot be told" in text and "may come on any day before" in text


@pytest.mark.parametrize("drug", ["progestogen", "hormonal_contraception"])
def test_no_ovulation_is_named_from_a_rise_under_a_warming_drug(site, client, drug):
    add_current_user(site.store, drug)
    assert "Ovulation was" in page_text(client, f"/users/{drug}?view=summary")
    course = f"user_id,date,kind,value\n{drug},{ago(15)},medication,{drug}"
    load(site.store, course)
    text = page_text(client, f"/users/{drug}?view=summary")
    assert "under treatment" in text and "Ovulation was" not in text
    assert current_forecast(site.store, analysis_of(site.store, drug)).ovulation_date is None
    analysis = analysis_of(site.store, drug)
    [shown_days] = (each.recommended["day"] for each in forecasts_of(site.store, analysis, [3]))
    assert shown_days[6] and not shown_days[-1]
    explanation = explain_forecast(site.store, analysis, 3, "bayesian", 23)
    assert "no rise can show" in sentence(explanation, scale_of(analysis))
    assert ("period is expected" in text) == (drug == "progestogen")


def scale_of(analysis):
    return scale_for(analysis.record.nights[Source.CORE], Unit.CELSIUS)


def test_a_late_surge_and_a_trigger_date_ovulation_on_her_page_and_in_the_api(site, client):
    add_current_user(site.store, "late")
    type_in(site, client, "late", "lh_positive", ago(0))
    text = page_text(client, "/users/late?view=summary")
    assert f"dated to about {day(ago(-1))} by her LH test" in text
    analysis = analysis_of(site.store, "late")
    forecast = current_forecast(site.store, analysis)
    assert not in_words(state_today(site.store, analysis), forecast, None).chances
    assert (forecast.ovulation_date, forecast.expected_period) == (ago(-1), ago(-15))

    add_current_user(site.store, "induced")
    load(
        site.store,
        f"user_id,date,kind,value\ninduced,{ago(11)},medication,hcg_trigger\n"
        f"induced,{ago(9)},medication,progestogen\ninduced,{ago(1)},pregnancy_positive,",
    )
    text = page_text(client, "/users/induced?view=summary")
    assert f"dated to about {day(ago(9))} by the hCG trigger" in text
    assert f"test of {day(ago(1))} may be due to the hCG trigger" in text


def test_her_page_and_todays_list_name_the_day_of_a_scan(site, client):
    add_current_user(site.store, "scanned")
    scan = ago(11)
    type_in(site, client, "scanned", "ovulation_seen", scan)
    assert f"ultrasound on {day(scan)}" in page_text(client, "/users/scanned?view=summary")
    alerts = state_today(site.store, analysis_of(site.store, "scanned")).alerts
    assert f"Ovulation was on about {scan.day} {scan:%B}." in [alert.text for alert in alerts]


def test_a_pregnancy_and_its_outcome_replace_the_forecast(site, client):
    type_in(site, client, "pregnant", "pregnancy_positive", ago(1))
    text = page_text(client, "/users/pregnant?view=summary")
    assert "3 weeks" in text and "period is expected" not in text and "Today is free" not in text
    assert "you are pregnant" in page_text(client, "/users/pregnant?view=handout")
    type_in(site, client, "pregnant", "pregnancy_loss", ago(0))
    text = page_text(client, "/users/pregnant?view=summary")
    assert "pregnancy loss on" in text and "every day counts as fertile" in text
    assert "you are pregnant" not in page_text(client, "/users/pregnant?view=handout")


def test_findings_name_their_cycles_and_an_assessment_says_when_it_is_outdated(site, client):
    for start in (29, 85):
        factories.act(site.store, "past", Action.FLAG, on(start), subject=Flag.ANOVULATORY)
    state = assessed_state(analysis_of(site.store, "past"))
    sent = {"user": "past", "text": "Refer.", "follows": "0", "state": state}
    assert '"field":"name"' in act(client, "assess", **sent).text
    act(client, "assess", name="The clinic", **sent)
    factories.act(site.store, "past", Action.NOTE, on(1), reason="She rang.")
    assert "She rang." in page_text(client, "/users/past")
    text = page_text(client, "/users/past?view=summary")
    assert "Seen in cycles 2, 4." in text and "nothing is known of today" in text
    assert "Refer." in text and "has changed since" not in text
    # A hidden field may still hold what was typed for another kind.
    type_in(site, client, "past", "follicle mm", on(12), amount="18", end=str(on(20)))
    text = page_text(client, "/users/past?view=summary")
    assert "12 Mar 2025: Follicle: 18 mm" in text and "has changed since" in text
