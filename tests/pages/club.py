"""An invented club with awkward names, and ways to read its pages."""

from datetime import timedelta
from itertools import combinations

from playwright.sync_api import expect

from prowess import Match
from tests.support import NEW_YEAR

SCRIPT, PATH, LI = "<script>alert(1)</script>", "../x", "李 Ó'Neil"
NAMES = ["Ann", SCRIPT, PATH, LI, '"><img src=x onerror=alert(1)>', "..", "a&b=c#d?e %41", "W" * 120]


def round_robin():
    """Everyone beats all those listed after them."""
    return [
        Match(id=f"../g/{number}", sides=pair, points=[3, 1], date=NEW_YEAR + timedelta(days=number))
        for number, pair in enumerate(combinations(NAMES, 2))
    ]


def column(page, cells):
    return [text.strip() for text in page.locator(cells).all_inner_texts()]


def number(text):
    return float(text.replace("−", "-").strip("±? \n"))


def follow(page, name, role="link"):
    """Clicks, and waits for the next page."""
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()


def walk_public_pages(page, ratings):
    """Goes from the front page of `round_robin` through every public page, checking it on the way."""
    front = page.url
    assert column(page, ".standings .name") == sorted(ratings, key=ratings.get, reverse=True)
    for losses, name in enumerate(NAMES):
        follow(page, name)
        assert page.locator("h1").inner_text() == name
        assert page.title().startswith(name)
        assert number(page.locator(".brag").inner_text()) == round(ratings[name])
        assert column(page, ".steps .badge") == ["Win"] * (7 - losses) + ["Loss"] * losses
        assert page.locator(".chart .band").count() == 1
        page.goto(front)

    box = page.get_by_role("searchbox")
    box.fill("o’neil")
    with page.expect_navigation():
        box.press("Enter")
    assert column(page, "#found .name") == [LI]
    follow(page, LI)
    follow(page, "3 Jan 2024")
    assert column(page, "h1 > *") == ["Ann", "3 – 1", LI]
    assert sum(number(text[:-1]) for text in column(page, ".odds b")) == 100
    gain, loss = column(page, "td .up, td .down")
    assert number(gain) > 0 > number(loss)
    follow(page, "Head to head")
    expect(page.locator("h1 > b")).to_have_text("1 – 0")
    chances = [number(text[:-1].lstrip("<>")) for text in column(page, ".odds b")]
    assert chances[0] > chances[-1]
    follow(page, "Matches")
    assert page.locator(".results li").count() == 28
    follow(page, "Distribution")
    bars = page.locator(".chart rect title").all_text_contents()
    assert sum(int(bar.rpartition(" ")[2]) for bar in bars) == len(NAMES)
