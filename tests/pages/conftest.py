import pytest

from tests.browsers import chromium, phone


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    with phone(browser) as opened:
        yield opened
