"""The written review in a real browser."""

import json

import pytest

from audit.commands.review.month import run_review
from audit.commands.review.web import render_review
from audit.home.query import Query
from audit.model.history import Topic
from audit.model.time import DAY, HOUR
from audit.sources.sample import SAMPLE_ZONE
from tests.browser import DESKTOP, PHONE, browser, opened  # noqa: F401
from tests.fleet import CHAT, MONEY, OPS, SHOP, hermes, link

TITLES = {OPS: "运维告警" * 30, MONEY: "<b>$x^2$</b> & #abcd00 \x1b[2J", SHOP: "تنبيهات المتجر 🛒"}
TEXT_BOXES = """
    [...document.querySelectorAll('svg text')].map(text => {
        const box = text.getBoundingClientRect(), frame = text.closest('svg').getBoundingClientRect();
        const size = parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
        return {text: text.textContent, size, inside: box.left >= frame.left - 1 && box.right <= frame.right + 1};
    })
"""


@pytest.fixture(scope="module")
def sample(copy_sample, tmp_path_factory):
    workspace = copy_sample(tmp_path_factory.mktemp("sample"))
    review = run_review(workspace, Query(tz=SAMPLE_ZONE))
    path = workspace.home / "review.html"
    path.write_text(render_review(review))
    return review, path


def written(cli, home):
    result = cli("review")
    assert result.exit_code == 0
    (path,) = home.glob("reports/review-*.html")
    return path, result.stdout


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_the_sample_reads_at_any_width_in_light_and_dark(browser, sample, width, scheme):  # noqa: F811
    review, path = sample
    with opened(browser, path, width, scheme) as page:
        assert page.locator("figure:has(svg):has(table)").count() == 5
        assert page.locator(".conditions details:has(.cards a)").count() == len(review.audit.conditions)
        assert [box for box in page.evaluate(TEXT_BOXES) if box["size"] < 9 or not box["inside"]] == []
        ink = page.evaluate("getComputedStyle(document.body).color")
        assert ink in page.evaluate("[...document.querySelectorAll('svg text')].map(it => getComputedStyle(it).fill)")
        assert (int(ink[4:].split(",")[0]) > 128) == (scheme == "dark")


def test_a_change_leads_to_its_cards_and_print_shows_the_tables(browser, sample):  # noqa: F811
    review, path = sample
    with opened(browser, path, DESKTOP, "dark") as page:
        page.evaluate("document.querySelectorAll('details').forEach(it => it.open = false)")
        page.locator(".changes a").first.click()
        page.locator(f"#c-{review.changes[0].conditions[0].id} .cards").wait_for(timeout=5000)
        assert not page.locator("figure table").first.is_visible()
        page.emulate_media(media="print")
        assert page.evaluate("document.querySelector('figure table').checkVisibility()")
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"


def test_text_from_telegram_stays_text_and_any_script_stays_legible(browser, fleet, workspace, cli, home):  # noqa: F811
    text = "<script>document.title = 'x'</script><img src=x.png> [bold]$\\frac{a}$ " + "W" * 300
    for room in TITLES:
        fleet.repeat([room * HOUR, DAY + room * HOUR], hermes("</svg><i>job", text), "act", room=room)
    fleet.save()
    with workspace.archive() as archive:
        archive.chats.put_topics(Topic(CHAT, id, title) for id, title in TITLES.items())
    path, printed = written(cli, home)
    assert "\x1b" not in printed + path.read_text() + path.with_suffix(".md").read_text()
    with opened(browser, path, PHONE) as page:
        assert page.locator("script, img, svg b, h3 i").count() == 0
        assert text in page.locator(".cards").first.inner_text()
        boxes = page.evaluate(TEXT_BOXES)
        assert [box for box in boxes if not box["inside"]] == []
        assert {"运维告警" * 6 + "…", "<b>$x^2$</b> & #abcd00 \ufffd[2J", TITLES[SHOP]} <= {
            box["text"] for box in boxes
        }


def test_ten_thousand_cards_of_one_condition_stay_a_small_file(fleet, cli, home):
    ids = fleet.repeat(range(0, 10_000 * 250, 250), hermes("Pay", "Payouts have stopped."), "act")
    fleet.save()
    path, _ = written(cli, home)
    html = path.read_text()
    assert len(html) < 400_000
    assert link(ids[0]) in html and link(ids[-1]) in html
    assert "holds 8,980 further cards" in html
    assert len(json.loads(path.with_suffix(".json").read_text())["cards"]) == 10_000


def test_a_month_with_no_messages(browser, fleet, cli, home):  # noqa: F811
    fleet.save()
    with opened(browser, written(cli, home)[0], PHONE) as page:
        assert page.locator("h1").inner_text() == "No cards were found among 0 messages."
