"""Chromium for the tests of pages."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

PHONE = {"width": 360, "height": 740}

# Chromium would otherwise draw through an emulated graphics card, build a new frame for each document, and keep
# hidden pages for its address bar. This list takes the place of Playwright's, so it repeats those that matter here.
UNUSED_FEATURES = [
    *["RenderDocument", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup"],
    *["AimEnabled", "AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "HttpsUpgrades"],
    *["MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "PaintHolding", "PreconnectToSearch"],
    *["LensOverlay", "Translate"],
]
THRIFTY = ["--disable-gpu", "--disable-software-rasterizer", f"--disable-features={','.join(UNUSED_FEATURES)}"]

expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    """Playwright runs an event loop while it lives, so it must not outlast the tests that use it."""
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=THRIFTY)


@contextmanager
def phone(browser, **options):
    """A new phone's page. The test fails if `watched_phone` finds a fault."""
    with watched_phone(browser, **options) as (page, faults):
        yield page
    assert faults == []


@contextmanager
def watched_phone(browser, **options):
    """A phone's page, and a list that grows when a script errs, a dialog opens, the policy is broken, a request
    goes elsewhere, or a page is wider than the screen."""
    faults = []

    def check_request(request):
        if not request.url.startswith(("file://", "http://127.0.0.1:")):
            faults.append(request.url)

    def check_message(message):
        if message.type == "error" and "responded with a status of 4" not in message.text:
            faults.append(message.text)

    with browser.new_context(viewport=PHONE, **options) as context:
        context.add_init_script(
            """addEventListener("load", () => {
                const cut = [document.documentElement, ...document.querySelectorAll(".box")];
                if (cut.some((box) => box.scrollWidth > box.clientWidth)) console.error(`wide: ${location}`);
            })"""
        )
        page = context.new_page()
        page.on("request", check_request)
        page.on("console", check_message)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield page, faults
