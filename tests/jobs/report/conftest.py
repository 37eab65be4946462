import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if not program and not os.environ.get("CI"):
        pytest.skip("needs chromium on PATH, or its path in $CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def visit(browser):
    """Open a report offline. Any error, dialog or request fails the test."""
    trouble = []

    def opened(path, fragment="", width=1280):
        page, address = browser.new_page(offline=True, viewport={"width": width, "height": 740}), Path(path).as_uri()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda happened: trouble.append(happened))
        page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request))
        page.goto(address + fragment)
        return page

    yield opened
    assert trouble == []
