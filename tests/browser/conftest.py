"""Debian's Chromium, or the one that $CHROMIUM names, driven by Playwright."""

import os

import pytest
from playwright.sync_api import expect, sync_playwright

# The usual five seconds are too few on a busy machine.
expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM", "/usr/bin/chromium"))
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(browser):
    """Opens pages, each in its own profile. A script's error or a breach of policy fails the test."""
    pages, faults = [], []

    def note(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(**options):
        page = browser.new_page(**options)
        page.on("pageerror", faults.append)
        page.on("console", note)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()
