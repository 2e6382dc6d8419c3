"""Where a reviewer is: the address of a view of the workbench or of a contact sheet."""

import datetime as dt
from collections.abc import Mapping
from typing import Literal, Self, TypeVar

from pydantic import BaseModel, Field, ValidationError

from core.services.review.filters import QueueFilter
from core.services.review.queue import Item, Position
from core.signal.loess import DEFAULT_SPAN_DAYS, MAX_SPAN_DAYS, MIN_SPAN_DAYS
from core.types import Refusal, Source
from dashboard.figures.curves import Unit

Model = TypeVar("Model", bound=BaseModel)

TO_REVIEW = QueueFilter(status="todo")


def parsed(model: type[Model], values: object) -> Model:
    """The model that these values describe, or a refusal that names the first wrong one."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = " ".join(map(str, first["loc"])) or "request"
        raise Refusal(f"The {name} is not valid: {first['msg']}.") from None


class Place(BaseModel, frozen=True):
    """One view. Its fields, and the filter's, are the parameters of its address."""

    user: str | None = None
    start: dt.date | None = None  # any day of the cycle will do
    at: Position | None = None
    unit: Unit = Unit.CELSIUS
    span: float = Field(default=DEFAULT_SPAN_DAYS, ge=MIN_SPAN_DAYS, le=MAX_SPAN_DAYS)
    source: Source | None = None
    forecasts: bool = True
    lanes: Literal["folded", "all"] = "folded"
    filter: QueueFilter = TO_REVIEW

    @classmethod
    def parse(cls, query: Mapping[str, str]) -> Self:
        """The place that an address's parameters name."""
        values: dict = {name: value for name, value in query.items() if value}
        if "at" in values:
            values["at"] = values["at"].split("_")
        return parsed(cls, values | {"filter": QueueFilter.parse({"status": "todo", **values})})

    @property
    def query(self) -> dict[str, str]:
        """The parameters of its address, without those that have their usual values."""
        values = self.model_dump(mode="json", exclude_defaults=True, exclude={"filter", "at"})
        values |= self.filter.model_dump(mode="json", exclude_defaults=True, exclude={"status"})
        if self.at:
            values["at"] = "_".join(map(str, self.at))
        if self.filter.status != TO_REVIEW.status:
            values["status"] = self.filter.status
        if not self.forecasts:
            values["forecasts"] = "no"
        return {name: str(value) for name, value in values.items()}

    def on(self, user: str | None, start: dt.date | None) -> Self:
        """The same place in the queue, showing another cycle."""
        source = self.source if user == self.user else None
        return self.model_copy(update={"user": user, "start": start, "source": source})

    def placed(self, position: Position | None) -> Self:
        """The same cycle, at another place in the queue."""
        return self.model_copy(update={"at": position})

    def on_item(self, item: Item) -> Self:
        """A cycle of the queue. One that comes out of turn does not cost her her place."""
        shown = self.on(item.user_id, item.start)
        return shown if item.out_of_turn else shown.placed(item.position)
