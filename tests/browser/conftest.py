import os
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.harness import Server, chromium_path, sign_in

PATIENCE_MS = 20_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        path = chromium_path(playwright)
        if path is None:
            stop = pytest.fail if os.environ.get("CI") else pytest.skip
            stop(
                "No Chromium. Install one, or run `python -m playwright install chromium` in .venv."
            )
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def serve():
    """`serve(path)` starts a server, which lasts for the module."""
    with ExitStack() as servers:
        yield lambda path, *options: servers.enter_context(Server(path, *options))


@pytest.fixture
def visit(browser):
    """`visit(server, path, role)` is a signed-in page. Any `problems` left on it fail the test."""
    pages = []

    def visit(server, path, role="admin", size=(1440, 900)):
        page = browser.new_page(viewport={"width": size[0], "height": size[1]}, base_url=server.url)
        page.set_default_timeout(PATIENCE_MS)
        pages.append(page)
        watch(page, server)
        sign_in(page, server, role, path)
        return page

    yield visit
    problems = [problem for page in pages for problem in page.problems]
    for page in pages:
        page.context.close()
    assert not problems


def watch(page, server):
    def on_console(message):
        # A page's job poll may meet a server that the test has just killed.
        if message.type == "error" and not message.location["url"].endswith("/jobs"):
            page.problems.append(message.text)

    def on_request(request):
        if urlsplit(request.url).scheme not in ("data", "blob") and not request.url.startswith(
            f"{server.url}/"
        ):
            page.problems.append(f"A request to {request.url}")

    page.problems = []
    page.on("console", on_console)
    page.on("pageerror", lambda error: page.problems.append(str(error)))
    page.on("request", on_request)
