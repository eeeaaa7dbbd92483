import shutil

import pytest
from playwright.sync_api import sync_playwright

from deskplan.api.reporting import write_report

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def visit(browser):
    """Open a folder's page. No page may throw, log, open a dialog or fetch anything."""
    pages, trouble = [], []

    def open_page(folder, **options):
        address = write_report(folder).as_uri()
        page = browser.new_page(**{"viewport": {"width": 1280, "height": 800}} | options)
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda happening: trouble.append(happening))
        page.on("request", lambda request: request.url == address or trouble.append(request.url))
        page.goto(address)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not trouble
