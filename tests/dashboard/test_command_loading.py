"""A command loads only its own module, where one is named after it."""

from typer.main import get_command

from dashboard.cli import build


def test_every_command_is_found_when_only_its_module_is_loaded():
    for name in get_command(build()).commands:
        assert name in get_command(build(name)).commands
    assert "train" not in get_command(build("import")).commands
