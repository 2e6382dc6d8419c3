"""What reviewers leave for each other: second looks, their answers, and unticked tiles."""

from core.store.colleagues import Answer, mark_read, set_ticked, unread_answers, unticked
from core.store.queue import questions

__all__ = ["Answer", "mark_read", "questions", "set_ticked", "unread_answers", "unticked"]
