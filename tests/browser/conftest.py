import os
import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """No page may fail, ask the network for anything, or raise a dialog."""
    page = browser.new_page(viewport={"width": 1300, "height": 900})
    problems = []
    page.on("pageerror", problems.append)
    page.on("dialog", problems.append)
    page.context.on("request", lambda request: request.url.startswith(("file:", "blob:")) or problems.append(request))
    yield page
    page.close()
    assert problems == []
