"""Headless Chromium clicks through each view. DOXA_BROWSER names one that is not on the PATH."""

import io
import json
import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright
from rdflib import OWL

from inspector_story import tell

pytestmark = pytest.mark.slow

MARKUP = '<img src=x onerror="window.ran=1"><b id=injected>bold</b>'
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
VIEWS = ("Timeline", "Graph", "Check", "Review", "Conversations", "Recall", "SPARQL", "Erasure")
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
    shows(page, ".narrow-graph", MARKUP)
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
    shows(page, "dialog .changes", MARKUP)
    press(page, "Approve it")
    shows(page, ".notice", "is now current")
    press(page.locator(".rows li", has_text="Vienna"), "Retract")
    press(page, "Retract it")
    shows(page, ".notice", "is now retracted")
    assert [fact.value for fact in memory.pending()] == ["Linz"]

    visit(page, "Conversations")
    shows(page, ".prose", MARKUP)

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


@pytest.fixture(params=[PHONE, DESKTOP], ids=["phone", "desktop"])
def inside(request, site, page):
    page.set_viewport_size(request.param)
    submit(page, "Open", secret=site.secret())
    return page


def click_twice(page, name, within=None):
    """On one spot, 200 ms apart, whatever comes to lie there."""
    button = (within or page).get_by_role("button", name=name, exact=True).first
    expect(button).to_be_enabled()
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    for _ in range(2):
        page.mouse.click(box["x"] + 9, box["y"] + 9)
        page.wait_for_timeout(200)


def lose_reply(route):
    route.fetch()
    route.abort()


def preview_of_ana(memory, page):
    memory.remember_all([("Ana", "likes", f"tune {number}") for number in range(22)])
    visit(page, "Erasure")
    submit(page, "Preview", target="Ana")
    expect(page.get_by_role("button", name="Spare", exact=True)).to_have_count(22)


def test_an_erasure_takes_what_it_showed_and_runs_once(memory, inside):
    preview_of_ana(memory, inside)
    press(inside.locator("li", has_text="tune 21"), "Spare")
    shows(inside, ".card:has(h2:text-is('Will stay'))", "tune 21")
    memory.remember("Ana", "likes", "a later tune")
    waiting = []
    inside.route("**/forget*", lambda route: waiting.append(route))
    inside.get_by_role("checkbox").check()
    inside.get_by_role("button", name="Erase for good").focus()
    for key in ("Enter", "Enter", "x"):
        inside.keyboard.press(key)
    shows(inside, ".notice", "Erasing")
    visit(inside, "Check")
    visit(inside, "Erasure")
    shows(inside, ".notice", "Erasing")
    (request,) = waiting
    request.continue_()

    shows(inside, "dd", "21 records")
    inside.locator("[name=target]").fill("Ivo")
    shows(inside, "dd", "21 records")
    assert [fact.value for fact in memory.facts("Ana", "likes")] == ["tune 21", "a later tune"]
    inside.reload()
    with inside.expect_download() as download:
        press(inside, "Download")
    assert [each.id for each in memory.receipts()] == [
        json.loads(download.value.path().read_text())["id"]
    ]


def test_a_lost_reply_to_an_erasure_is_explained(memory, inside):
    preview_of_ana(memory, inside)
    inside.route("**/forget*", lose_reply)
    inside.get_by_role("checkbox").check()
    click_twice(inside, "Erase for good")

    shows(inside, ".notice", "the erasure was carried out")
    assert len(memory.receipts()) == 1


@pytest.mark.parametrize("is_lost", [False, True])
def test_one_act_settles_one_claim_and_shows_first_what_it_overturns(memory, inside, is_lost):
    memory.define("hosts", domain="Server")
    memory.load(
        io.StringIO(f"<urn:doxa:rel#Server> <{OWL.disjointWith}> <urn:doxa:rel#Person> ."),
        format="turtle",
    )
    for site in ("wiki", "mail", "shop"):
        memory.remember("Kestrel", "hosts", site, since="2020")
    memory.remember("Kestrel", "rdf:type", "Person", since="2024-05", source="web")
    memory.remember("Ivo", "livesIn", "Linz", source="web")
    if is_lost:
        inside.route("**/approve*", lose_reply)
    visit(inside, "Review")

    click_twice(inside, "Approve")
    for text in ("Kestrel hosts wiki", "Kestrel hosts mail", "Kestrel hosts shop", "from 2024-05"):
        shows(inside, "dialog .changes", text)
    assert len(memory.pending()) == 2
    click_twice(inside, "Approve it")

    notice = inside.get_by_role("status")
    expect(notice).to_be_focused()
    expect(notice).to_be_in_viewport()
    assert [entry.verb for entry in memory.log()].count("approve") == 1


def test_review_gives_the_words_behind_a_doubt_and_why_approval_would_not_help(memory, inside):
    memory.observe("I work at Northgate Health.")
    memory.observe("Ivo works at Northgate Helth.")
    assert memory.sleep().aliases
    memory.remember("Ivo", "birthDate", "soon")
    visit(inside, "Review")

    shows(inside, "li:has-text('may be one entity') blockquote", "Northgate Helth")
    press(inside.locator("li", has_text="soon"), "Approve")
    shows(inside, "dialog [role=alert]", "would still be held")
    expect(inside.get_by_role("button", name="Approve it")).to_be_disabled()


def test_finding_and_explaining(memory, inside):
    tell(memory)
    memory.remember("Idris", "rdf:type", "Person")
    memory.observe("I live in Graz. I love jazz.", speaker="Noor", thread="chat")
    memory.sleep()
    memory.remember_all([("Lionel Messi", "likes", f"tune {number}") for number in range(520)])

    inside.locator("[name=name]").fill("messi")
    inside.get_by_role("option", name="Lionel Messi").click()
    press(inside, "Show")
    shows(inside, ".aside", "520 believed now")
    memory.remember("Lionel Messi", "likes", "one more")
    press(inside, "Show")
    shows(inside, ".aside", "521 believed now")
    submit(inside, "Show", name="Rust")
    shows(inside, ".rows li", "Heron is written in Rust")
    submit(inside, "Show", name="Noor")
    shows(inside, ".fact:has-text('Porto')[data-status=superseded]", "replaced by Graz")
    inside.get_by_role("link", name="doxa").click()
    inside.get_by_label("Class").select_option("Person")
    expect(inside.locator(".chip", has_text="tune 1")).to_have_count(0)
    shows(inside, ".chip", "Idris")

    visit(inside, "Graph")
    submit(inside, "Show", name="Lionel Messi")
    shows(inside, ".card:has(h2:text-is('Not drawn'))", "tune 30")

    visit(inside, "Check")
    inside.locator("[name=relation]").fill("allergic")
    shows(inside, "[role=option]", "allergicTo")
    submit(inside, "Check", subject="Noor", relation="is allergic to", value="kiwi", at="now")
    shows(inside, ".verdict", "Nothing on record")
    submit(inside, "Check the text", text="🎈 Hello. You live in Porto.")
    shows(inside, "mark.bad", "Porto")
    shows(inside, ".premise", "Noor lives in Graz")

    visit(inside, "Conversations")
    shows(inside, ".statement:has-text('I love jazz.') .premise", "Noor likes jazz")
    visit(inside, "Ontology")
    inside.locator("[name=relation]").fill("lives")
    shows(inside, "dd", "livesIn is functional")

    visit(inside, "SPARQL")
    inside.locator("[name=query]").fill("ASK {}")
    visit(inside, "Recall")
    inside.go_back()
    expect(inside.locator("[name=query]")).to_have_value("ASK {}")


def test_a_token_that_only_writes_is_offered_no_ruling(site, memory, page):
    tell(memory)
    submit(page, "Open", secret=site.secret(right="write"))
    visit(page, "Review")
    shows(page, ".notice", "right to manage")
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    visit(page, "Erasure")
    shows(page, "pre", "--store STORE --tenant='noor'")


def test_the_demo_opens_signed_in_and_leaves_nothing(browser, tmp_path):
    words = [sys.executable, "-m", "doxa", "demo", "--no-browser", "--json", "--embedder", "none"]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with (
        subprocess.Popen(
            words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
        ) as demo,
        browser.new_page() as page,
    ):
        try:
            page.goto(json.loads(demo.stdout.readline())["url"])
            page.get_by_role("link", name="Noor", exact=True).click()
            shows(page, ".fact[data-status=superseded]", "Porto")
            assert "token" not in page.url and list(tmp_path.iterdir())
        finally:
            demo.terminate()
    assert list(tmp_path.iterdir()) == []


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
    page.goto("about:blank")
    page.goto(f"{site.url}/docs#Receipt")
    expect(page.locator("#Receipt")).to_be_in_viewport()


def test_pages_allow_only_their_own_files(site):
    for path in ("/", "/docs"):
        policy = site.bearing(None).get(path).headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'; script-src 'self';")
        assert "unsafe" not in policy
