"""The clinician's assessment of a user, which her letter carries."""

from core.cycles import in_force
from core.models.estimates import digest
from core.review.analysis import Analysis
from core.types import Action, Decision, Refusal

MAX_NAME_CHARACTERS = 120


def assessment_of(analysis: Analysis) -> Decision | None:
    """Her newest assessment. One with no text has withdrawn those before it."""
    log = in_force(analysis.record.decisions)
    return next((each for each in reversed(log) if each.action is Action.ASSESS), None)


def assessed_state(analysis: Analysis) -> str:
    """A hash of all that an assessment was written about. Notes leave it as it is."""
    cycles = [
        (each.results.basis, each.ovulation_date, each.flags, each.disturbances)
        for each in analysis.cycles
    ]
    return digest(analysis.record.span, analysis.record.entries, cycles)


def check_name(name: str, text: str) -> None:
    """Refuses an assessment that nobody signs, and a name that is too long to keep."""
    if text and not name:
        raise Refusal("Type the name that the letter is to carry.")
    if len(name) > MAX_NAME_CHARACTERS:
        raise Refusal(f"A name can hold {MAX_NAME_CHARACTERS} characters.")


def check_follows(analysis: Analysis, seen_id: int) -> None:
    """Refuses to replace an assessment other than the one with this id. 0 stands for none."""
    newest = assessment_of(analysis)
    if newest and newest.id != seen_id:
        raise Refusal(
            f"{newest.account} has saved an assessment since you opened this page, so nothing "
            "was saved. Copy your text, and reload the page to read theirs."
        )
