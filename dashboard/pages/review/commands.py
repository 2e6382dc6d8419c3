"""What the browser sends: where the reviewer is, and what she did there."""

import datetime as dt
from collections.abc import Mapping
from typing import Literal, Self, TypeVar

from pydantic import BaseModel, Field, ValidationError

from core.signal.loess import DEFAULT_SPAN_DAYS, MAX_SPAN_DAYS, MIN_SPAN_DAYS
from core.store.queue import CycleFilter, Item, Position
from core.types import Action, Decision, Refusal, Source
from dashboard.figures.curves import Unit

Model = TypeVar("Model", bound=BaseModel)

TO_REVIEW = CycleFilter(status="todo")


def parsed(model: type[Model], values: object) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise Refusal(
            f"The {' '.join(map(str, first['loc'])) or 'request'} is not valid: {first['msg']}."
        ) from None


class Place(BaseModel, frozen=True):
    """One view of the workbench. Its fields, and the filter's, are the parameters of its address."""

    user: str | None = None
    start: dt.date | None = None  # any day of the cycle will do
    at: Position | None = None
    unit: Unit = Unit.CELSIUS
    span: float = Field(DEFAULT_SPAN_DAYS, ge=MIN_SPAN_DAYS, le=MAX_SPAN_DAYS)
    source: Source | None = None
    forecasts: bool = True
    filter: CycleFilter = TO_REVIEW

    @classmethod
    def parse(cls, query: Mapping[str, str]) -> Self:
        values: dict = {name: value for name, value in query.items() if value}
        if "at" in values:
            values["at"] = values["at"].split("_")
        return parsed(cls, values | {"filter": CycleFilter.parse({"status": "todo", **values})})

    @property
    def query(self) -> dict[str, str]:
        values = self.model_dump(mode="json", exclude_defaults=True, exclude={"filter", "at"})
        values |= self.filter.model_dump(mode="json", exclude_defaults=True)
        values |= {
            "at": self.at and "_".join(map(str, self.at)),
            "status": self.filter.status != "todo" and self.filter.status,
        }
        if not self.forecasts:
            values["forecasts"] = "no"
        return {
            name: str(value)
            for name, value in values.items()
            if value is not None and value is not False
        }

    def on(self, user: str | None, start: dt.date | None) -> Self:
        return self.model_copy(
            update={
                "user": user,
                "start": start,
                "source": self.source if user == self.user else None,
            }
        )

    def placed(self, position: Position | None) -> Self:
        return self.model_copy(update={"at": position})

    def on_item(self, item: Item) -> Self:
        return self.on(item.user_id, item.start).placed(item.position)


class Request(BaseModel):
    query: dict[str, str]
    in_hand: list[str] = []


class Idle(Request):
    next: dict[str, str] | None = None  # the query of the view that is likely to follow


class Command(Request):
    do: Literal["show", "next", "previous", "approve", "decide", "accept", "dismiss", "undo"]
    seen: dict[dt.date, str] = {}
    reason: str = ""
    suggestion: int = 0  # its number among the cycle's open ones
    step: int | None = None
    action: Action = Action.NOTE
    date: dt.date | None = None
    new_date: dt.date | None = None
    end_date: dt.date | None = None
    subject: str = ""

    def draft(self, cycle_start: dt.date) -> Decision:
        action = Action.APPROVE if self.do == "approve" else self.action
        if action in (Action.UNDO, Action.DISMISS):
            raise Refusal("That is not a decision about the chart.")
        new_date = self.new_date if action in (Action.MOVE_START, Action.SET_OVULATION) else None
        return Decision(
            action,
            self.date or cycle_start,
            new_date,
            self.end_date,
            self.subject,
            self.reason.strip(),
        )
