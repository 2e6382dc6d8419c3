"""Accounts and API tokens."""

import sys
from typing import Annotated

import typer

from core.services import Store
from core.services.access import TokenRole, accounts, all_accounts, all_tokens, tokens
from core.types import Refusal, Role
from dashboard.cli.common import StoreOption, open_store, operator, print_table, say

app = typer.Typer()
account = typer.Typer(help="Add, list, change and disable accounts.", no_args_is_help=True)
token = typer.Typer(help="Add, list and revoke API tokens.", no_args_is_help=True)
app.add_typer(account, name="account")
app.add_typer(token, name="token")

RoleOption = Annotated[Role, typer.Option("--role")]
StdinOption = Annotated[
    bool, typer.Option("--password-stdin", help="Read the password from standard input.")
]


def _open(path: StoreOption, create: bool = False) -> Store:
    return open_store(path, create, instead="Or manage accounts and tokens at {url}/admin")


def ask_password(from_stdin: bool = False) -> str:
    """Reads a new password, unseen and twice at a terminal."""
    if from_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    prompt = f"Password ({accounts.MIN_PASSWORD_LENGTH} characters or more)"
    return typer.prompt(prompt, hide_input=True, confirmation_prompt=True, err=True)


@account.command("add")
def add_account(
    name: str, role: RoleOption, password_stdin: StdinOption = False, store: StoreOption = None
) -> None:
    """Add an account, and create the store if need be."""
    with _open(store, create=True) as opened:
        accounts.add_account(opened, name, role, ask_password(password_stdin), operator())
    say(f"Added {name} as {role}.")


@account.command("list")
def list_accounts(store: StoreOption = None) -> None:
    """List the accounts."""
    with _open(store) as opened:
        rows = [
            (each.name, each.role, "disabled" if each.disabled else "active")
            for each in all_accounts(opened)
        ]
    print_table(["Name", "Role", "State"], rows)


@account.command()
def password(name: str, password_stdin: StdinOption = False, store: StoreOption = None) -> None:
    """Set a new password."""
    with _open(store) as opened:
        accounts.set_password(opened, name, ask_password(password_stdin), operator())
    say(f"Changed the password of {name}.")


@account.command("role")
def change_role(name: str, role: Role, store: StoreOption = None) -> None:
    """Give an account another role."""
    with _open(store) as opened:
        accounts.set_role(opened, name, role, operator())
    say(f"{name} now has the role {role}.")


@account.command()
def disable(name: str, store: StoreOption = None) -> None:
    """Shut an account and its tokens out. Its decisions keep its name."""
    with _open(store) as opened:
        accounts.set_disabled(opened, name, True, operator())
    say(f"Disabled {name}.")


@account.command()
def enable(name: str, store: StoreOption = None) -> None:
    """Let a disabled account in again."""
    with _open(store) as opened:
        accounts.set_disabled(opened, name, False, operator())
    say(f"Enabled {name}.")


@token.command("add")
def add_token(
    name: str,
    owner: Annotated[str, typer.Option("--account", help="The account that it acts for.")],
    role: Annotated[TokenRole, typer.Option("--role")] = TokenRole.VIEWER,
    store: StoreOption = None,
) -> None:
    """Print a new token. It cannot be shown again."""
    with _open(store) as opened:
        print(tokens.add_token(opened, name, owner, role, operator()))


@token.command("list")
def list_tokens(store: StoreOption = None) -> None:
    """List the tokens."""
    with _open(store) as opened:
        rows = [
            (each.name, each.account, each.role, each.made_at.date()) for each in all_tokens(opened)
        ]
    print_table(["Name", "Acts for", "Role", "Made"], rows)


@token.command()
def revoke(name: str, store: StoreOption = None) -> None:
    """Revoke a token."""
    with _open(store) as opened:
        if not tokens.revoke_token(opened, name, operator()):
            raise Refusal(f"There is no token named {name}.")
    say(f"Revoked {name}.")
