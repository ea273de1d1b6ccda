import pytest
from support.browser import chromium, watched_page


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser):
    with watched_page(browser) as watched:
        yield watched
