import shutil
from xml.etree import ElementTree

import pytest

from audit.reports.html import render

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
PHONE = {"width": 360, "height": 740}
# Other tests may be keeping every core busy.
PATIENCE_MS = 120_000


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Open a report, and fail the test on any message, dialog or request that it causes."""
    file, noise, contexts = tmp_path / "report.html", [], []

    def open_page(result, **options):
        file.write_text(render(result), encoding="utf-8")
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        for event in ("console", "pageerror"):
            page.on(event, noise.append)
        page.on("dialog", lambda dialog: (noise.append(dialog), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(file.as_uri()) or noise.append(sent))
        page.goto(file.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert noise == []


def top(page, selector):
    return page.locator(selector).first.bounding_box()["y"]


def test_a_link_shows_its_cell_and_back_returns_to_the_place(visit, make):
    page = visit(make.grid(4, 40))
    link, cell = "#map-some-metric-2--some-attack-30", "#cell-some-metric-2--some-attack-30"
    page.locator(link).scroll_into_view_if_needed()
    page.evaluate("scrollBy(0, 40)")
    before = top(page, link)
    assert not page.locator(cell).is_visible()
    page.click(link)
    page.wait_for_selector(f"{cell}:focus")
    assert 0 < top(page, f"{cell} .facts") < page.viewport_size["height"]
    page.go_back()
    page.wait_for_selector(f"{link}:focus")
    page.evaluate("new Promise(requestAnimationFrame)")
    assert top(page, link) == pytest.approx(before, abs=2)
    assert 0 < top(page, ".map thead") < 60
    page.go_forward()
    page.reload()
    assert page.locator(cell).is_visible()


def test_the_filter_lives_in_the_address(visit, plain):
    page = visit(plain)

    def left():
        return [link.get_attribute("id") for link in page.locator(".map a:visible").all()]

    page.select_option("[name=verdict]", "inflated")
    page.select_option("[name=group]", "damage")
    assert page.url.endswith("?verdict=inflated&group=damage#map")
    page.reload()
    assert left() == ["map-alpha--negate"]
    page.go_back()
    page.wait_for_selector("#map-alpha--salad")
    assert left() == ["map-alpha--salad", "map-alpha--negate"]
    page.click("#ranking >> text=beta")
    assert left() == ["map-beta--salad", "map-beta--negate", "map-beta--praise"]
    page.click("#unfold")
    page.reload()
    assert page.locator(".cell:visible").count() == 3
    page.goto(page.url.split("?")[0] + "?verdict=open")
    assert left() == ["map-alpha--negate"]


def test_a_filter_shows_where_it_acts_and_never_hides_a_links_target(visit, plain):
    page = visit(plain)
    page.click("#ranking >> text=beta")
    page.click("#plots > summary")
    assert page.locator("#plots figure:visible").count() == 3
    page.emulate_media(media="print")
    assert page.inner_text("#filtered:visible") == "Filtered to beta: 3 of 6 verdicts."
    page.emulate_media(media="screen")
    page.click("#findings [href='#cell-alpha--negate']")
    page.click("#cell-alpha--negate >> text=Find it on the map")
    page.wait_for_selector("#map-alpha--negate:focus")
    assert not page.locator("#filtered").is_visible()


def test_back_by_keyboard_returns_to_the_cell_under_any_fragment(visit, plain):
    page = visit(plain)
    page.click("nav >> text=Map")
    page.focus("#map-alpha--negate")
    page.keyboard.press("Enter")
    page.wait_for_selector("#cell-alpha--negate:focus")
    page.go_back()
    page.evaluate("new Promise(done => setTimeout(done, 200))")
    assert page.evaluate("document.activeElement.id") == "map-alpha--negate"


def test_a_gates_command_is_copied_and_the_button_resets(visit, plain):
    page = visit(plain, permissions=["clipboard-read", "clipboard-write"])
    page.click("#gate .copy")
    page.wait_for_selector("#gate .copy:text-is('Copied')")
    assert page.evaluate("navigator.clipboard.readText()") == "audit run --again"
    page.wait_for_selector("#gate .copy:text-is('Copy')")


def test_the_map_is_one_stop_for_tab_and_arrows_move_in_it(visit, plain):
    page = visit(plain)
    page.focus("#clear")
    for key in ("Tab", "ArrowRight", "ArrowDown", "Tab"):
        page.keyboard.press(key)
    assert page.locator("#unfold:focus").count() == 1
    for key in ("Shift+Tab", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector("#cell-beta--negate:focus")


def test_a_saved_figure_is_svg_with_its_own_light_colours(visit, hostile, tmp_path):
    page = visit(hostile, color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 29)"
    page.click("#plots > summary")
    with page.expect_download() as saving:
        page.locator("#plots .save").first.click()
    assert saving.value.suggested_filename.endswith("alpha-kept.svg")
    assert not {"/", "<"} & set(saving.value.suggested_filename)
    svg = ElementTree.parse(saving.value.path()).getroot()
    assert svg.tag == "{http://www.w3.org/2000/svg}svg"
    assert svg.find("{*}rect").get("fill") == "#ffffff"
    assert {"floor", "honest", "threshold 0.9", "1.20"} <= set(svg.itertext())


def test_on_a_phone_nothing_scrolls_sideways_or_is_clipped(visit, make):
    for result in (make.whole(lambda t: t + "W" * 90, lambda t: t + "W" * 900), make.grid(13, 3)):
        page = visit(result, viewport=PHONE)
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        page.click("#unfold")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        clipped = "parts => parts.filter(p => p.scrollWidth > p.clientWidth).length"
        assert page.locator(".scroll:visible, .map a").evaluate_all(clipped) == 0


def test_on_a_phone_a_figures_labels_are_legible(visit, plain):
    page = visit(plain, viewport=PHONE)
    page.click("#plots > summary")
    sizes = "all => all.map(t => parseFloat(getComputedStyle(t).fontSize) * t.getScreenCTM().a)"
    assert min(page.locator("svg text:visible").evaluate_all(sizes)) >= 11


def test_without_scripts_a_link_still_shows_its_cell(visit, plain):
    page = visit(plain, java_script_enabled=False)
    assert not page.locator("#filter").is_visible()
    page.click("#map-alpha--praise")
    page.locator("#cell-alpha--praise .facts").wait_for()


def test_print_is_light_and_holds_the_findings_cells(visit, plain):
    page = visit(plain, color_scheme="dark")
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    assert page.locator("#cell-alpha--salad").is_visible()
    assert not page.locator("#cell-beta--praise").is_visible()
