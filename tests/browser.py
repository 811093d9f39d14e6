"""A real Chromium for the written pages. Import the `browser` fixture from here."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

PHONE, DESKTOP = 360, 1280
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        arguments = [*_OFFLINE, "--disable-gpu", "--no-first-run"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium") and not os.environ.get("CI"):
        pytest.skip("chromium is not on PATH")
    with chromium() as running:
        yield running


@contextmanager
def opened(browser, path, width, scheme="light"):
    """The page with everything expanded. It must load nothing but itself, log no error and never scroll sideways."""
    page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme, offline=True)
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(path.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    yield page
    assert (requests, complaints) == ([path.as_uri()], [])
    page.close()
