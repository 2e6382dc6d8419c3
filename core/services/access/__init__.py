"""Who may come in: accounts, tokens and the access log."""

from core.store.access import Access, Event, log_access, search_access
from core.store.accounts import Account, Token, TokenRole, all_accounts, all_tokens, find_account

__all__ = [
    "Access",
    "Account",
    "Event",
    "Token",
    "TokenRole",
    "all_accounts",
    "all_tokens",
    "find_account",
    "log_access",
    "search_access",
]
