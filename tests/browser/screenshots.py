"""Takes the README's screenshots from a fresh demo. `make screenshots` runs it."""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.conftest import QUIET, find_chromium
from tests.browser.site import Site
from tests.live import Installation

IMAGES = Path(__file__).parents[2] / "docs" / "images"
WINDOW = {"width": 1366, "height": 800}


def save(page, path):
    page.mouse.move(0, 0)
    page.screenshot(path=path)
    print(path)


def take(site, folder):
    save(site.sign_in("manager", WINDOW), folder / "dashboard.png")
    page = site.sign_in("reviewer", WINDOW)
    page.goto(site.url("queue/?state=open&tier=likely&reason=reference_variant&date_to=2025-12-31"))
    page.goto(site.installation.url + page.locator("tbody a").first.get_attribute("href").partition("?")[0])
    save(page, folder / "pair.png")


def main():
    chromium = find_chromium() or sys.exit("Chromium is not on PATH. DUPPAY_CHROMIUM can name it.")
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        installation = Installation(Path(scratch))
        try:
            installation.serve("--demo")
            browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
            with Site(installation, browser, "demo") as site:
                take(site, IMAGES)
        finally:
            installation.close()


if __name__ == "__main__":
    main()
