"""The old interface of core.importers.merging.users."""

from core.importers.merging.users import LEFT_OUT, ImportedUsers
from core.importers.report import RowOutcome
from core.types import User

__all__ = ["LEFT_OUT", "Roster"]


class Roster(ImportedUsers):
    def add_details(self, number: int, given: User) -> tuple[bool, list[str]]:  # type: ignore[override]
        outcome, cause = super().add_details(number, given)
        return outcome is not RowOutcome.KNOWN, [cause] if outcome is RowOutcome.CONFLICTING else []
