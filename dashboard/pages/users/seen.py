"""The state of her cycles, carried through a form so that a decision can name what was seen."""

import datetime as dt
import json
from typing import Any

from core.review.analysis import Analysis
from core.review.decisions import Seen, seen_in
from core.types import Refusal

OUT_OF_DATE = "This page is out of date. Reload it, and try again."


def shown(analysis: Analysis) -> dict[str, Any]:
    """The values `user` and `seen`, for a form that is drawn from this analysis."""
    seen = {str(start): state for start, state in seen_in(analysis).items()}
    return {"user": analysis.record.user.user_id, "seen": json.dumps(seen)}


def parse_seen(text: str) -> Seen:
    """Reads the value `seen` back."""
    try:
        return {dt.date.fromisoformat(start): state for start, state in json.loads(text).items()}
    except (ValueError, AttributeError):
        raise Refusal(OUT_OF_DATE) from None


def parse_id(text: str) -> int:
    """Reads back the id of a decision."""
    try:
        return int(text)
    except ValueError:
        raise Refusal(OUT_OF_DATE) from None
