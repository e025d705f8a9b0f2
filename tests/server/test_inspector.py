"""Headless Chromium clicks through each view. DOXA_BROWSER names one that is not on the PATH."""

import json
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from inspector_story import tell

pytestmark = pytest.mark.slow

MARKUP = '<img src=x onerror="window.ran=1"><b id=injected>bold</b>'
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
VIEWS = ("Timeline", "Graph", "Check", "Review", "Recall", "SPARQL", "Erasure")
PHONE, DESKTOP = {"width": 360, "height": 800}, {"width": 1280, "height": 800}
PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture
def location(tmp_path):
    """A folder is enough here: test_server_access.py takes every route to each back end."""
    return tmp_path / "store"


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("DOXA_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        stop = pytest.fail if os.environ.get("DOXA_REQUIRE_ALL") == "1" else pytest.skip
        stop("the inspector's tests need Chromium, on the PATH or named by DOXA_BROWSER")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def page(site, browser):
    """Afterwards: no script failed or was injected, and nothing came from another site."""
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said))
        page.on("request", lambda sent: sent.url.startswith(site.url) or faults.append(sent))
        page.goto(site.url)
        yield page
        assert page.evaluate("window.ran") is None
    assert faults == []


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def submit(page, button, **fields):
    for name, text in fields.items():
        page.locator(f"[name={name}]").fill(text)
    press(page, button)


def visit(page, view):
    """The view that is left must fit a desktop too."""
    size = page.viewport_size
    page.set_viewport_size(DESKTOP)
    assert fits(page)
    page.set_viewport_size(size)
    page.get_by_role("navigation").get_by_role("link", name=view).click()
    expect(page.locator("h1")).to_have_text(view)


def shows(page, selector, text):
    expect(page.locator(selector).filter(has_text=text).first).to_be_visible()
    assert page.locator("#injected, main img[src=x]").count() == 0
    assert fits(page)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_each_view_shows_stored_markup_as_text(site, memory, page):
    tell(memory)
    said = memory.observe(f"Noor likes {MARKUP}", speaker=MARKUP)
    memory.remember("Noor", "likes", MARKUP, evidence=[said])
    memory.remember("Noor", "owns", MARKUP, source="web")
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    submit(page, "Open", secret=site.secret())

    page.get_by_role("link", name="Noor", exact=True).click()
    shows(page, ".fact[data-status=superseded]", "Porto")
    page.locator(".fact[data-status=current]", has_text=MARKUP).click()
    shows(page, "dialog blockquote", MARKUP)
    press(page, "Close")

    visit(page, "Graph")
    shows(page, ".node", MARKUP)
    page.locator(".node", has_text="Heron").click()
    shows(page, ".node.centre", "Heron")

    visit(page, "Check")
    submit(page, "Check", subject="Noor", relation="lives in", value=MARKUP)
    shows(page, ".verdict", "Contradiction")
    shows(page, ".proof li", MARKUP)
    shows(page, ".proof .premise", "Noor lives in Graz")

    visit(page, "Recall")
    submit(page, "Recall", query="What does Noor like?")
    shows(page, ".scored", MARKUP)
    shows(page, ".features", "authority")
    submit(page, "Recall", query="Where does Noor live?")
    shows(page, ".card:has(h2:text-is('Withheld')) li", "Porto")
    assert memory.traces() == []

    visit(page, "Review")
    shows(page, ".rows li", MARKUP)
    press(page.locator(".rows li", has_text=MARKUP), "Approve")
    shows(page, ".notice", "is now current")
    press(page.locator(".rows li", has_text="Vienna"), "Retract")
    shows(page, ".notice", "is now retracted")
    assert [fact.value for fact in memory.pending()] == ["Linz"]

    visit(page, "SPARQL")
    press(page, "Run")
    shows(page, "td", MARKUP)
    press(page, "Claims by source")
    shows(page, "td", "agent")
    press(page, "Latest episodes")
    shows(page, "td", "We finally moved")
    press(page, "As Turtle")
    shows(page, "pre", "@prefix")
    submit(page, "Run", query="DROP ALL")
    shows(page, "[role=alert]", "update")

    visit(page, "Erasure")
    submit(page, "Preview", target=MARKUP)
    shows(page, ".rows li", MARKUP)
    expect(page.get_by_role("button", name="Erase for good")).to_be_disabled()
    assert memory.facts("Noor", "likes")
    page.get_by_role("checkbox").check()
    press(page, "Erase for good")
    shows(page, ".badge.good", "verified")
    assert memory.facts("Noor", "likes") == []
    with page.expect_download() as download:
        press(page, "Download the receipt")
    assert memory.verify(json.loads(download.value.path().read_text())).ok


def test_an_empty_memory_and_a_token_that_only_reads(site, page):
    submit(page, "Open", secret="doxa.wrong")
    shows(page, "[role=alert]", "unknown")
    token, secret = site.store.create_token(MARKUP)
    submit(page, "Open", secret=secret)
    shows(page, "footer", MARKUP)
    for view in VIEWS:
        visit(page, view)
        expect(page.locator(".empty h2")).to_be_visible()
    shows(page, ".empty", "cannot erase")

    site.store.revoke_token(MARKUP, token.id)
    page.get_by_role("link", name="Review").click()
    shows(page, ".sign-in [role=alert]", "revoked")
    assert page.evaluate("sessionStorage.length") == 0


def test_the_reference_is_drawn_from_the_schema(site, page):
    page.goto(f"{site.url}/docs")
    page.locator("summary", has_text="Rules a claim").click()
    shows(page, "details[open] td", "known_at")
    shows(page, "#Check", "verdict")


def test_pages_allow_only_their_own_files(site):
    for path in ("/", "/docs"):
        policy = site.bearing(None).get(path).headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'; script-src 'self';")
        assert "unsafe" not in policy
