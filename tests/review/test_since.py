"""The month: `verify` alone, what a review opens with, and the review of a week."""

import json

import pytest

from audit.model.time import DAY, HOUR
from tests.fleet import START, hermes, link

END = 30 * DAY
DAYS = range(-31 * DAY + HOUR, END, DAY)


def job(name, body):
    return hermes(name, body, name.encode().hex()[:12].ljust(12, "0"))


@pytest.fixture
def month(fleet, cli):
    """Three faults were marked as fixed, one of them long ago, and one more began in the last week."""
    fixes = {}
    for name, fixed in (("ancient", -50 * DAY), ("mended", 10 * DAY), ("stubborn", 12 * DAY)):
        *_, last = fleet.repeat(range(fixed - 4 * DAY, fixed, DAY), job(name, "The upload is refused."), "act")
        fleet.repeat(range(fixed + HOUR, END, DAY), job(name, "All was uploaded."), "fyi")
        fixes[last] = fixed
    fleet.post(20 * DAY, job("stubborn", "The upload is refused."), "act")
    fleet.post(25 * DAY, job("payroll", "Nobody has been paid."), "act")
    fleet.repeat(DAYS, job("standing", "🚨 The sun rose."), "fyi")
    fleet.save()
    for message, at in fixes.items():
        assert cli("rule", link(message), "--fixed", now=START + at).exit_code == 0
    return lambda *arguments: cli(*arguments, now=START + END + HOUR)


def flat(result):
    return " ".join(result.stdout.split())


def test_verify_alone_lists_every_fix_with_those_that_failed_first(month):
    fixes = json.loads(month("verify", "--json").stdout)["fixes"]

    assert [(it["title"].partition(":")[0], it["answer"]) for it in fixes] == [
        ("stubborn", "relapsed"),
        ("mended", "held"),
        ("ancient", "held"),
    ]
    for fix in fixes:
        alone = json.loads(month("verify", fix["condition"], "--json").stdout)
        assert (alone["answer"], alone["relapsed_at"]) == (fix["answer"], fix["relapsed_at"])
    assert "Of 3 fixes, 1 relapsed and 2 held." in flat(month("verify"))
    assert "On 21 Nov 00:00, 8 days after the fix." in flat(month("verify"))
    assert "The one fix relapsed." in flat(month("verify", "--since", "2026-11-12"))
    assert "No fix is recorded for these chats and dates." in flat(month("verify", "--since", "2026-11-29"))


def test_verify_alone_says_how_to_record_a_fix(fleet, cli):
    fleet.post(0, "The shop is down", "act")
    fleet.save()

    assert "After making one, run `forum-audit rule ID --fixed`." in cli("verify").stdout
    assert cli("verify", "--fixed-at", "yesterday").exit_code == 2


def test_a_review_opens_with_the_fixes_and_what_is_new(month, home):
    screen = flat(month("review"))

    for text in (screen, *(next(home.glob(f"reports/*.{kind}")).read_text() for kind in ("md", "html"))):
        parts = ("1 relapsed and 2 held", "New since October", "Nobody has been paid", "Change these first")
        assert sorted(parts, key=text.index) == list(parts)
    assert screen.count("Nobody has been paid") == 1
    assert "sun rose" not in screen.partition("Change these first")[0]


def test_a_change_that_was_made_and_held_is_not_suggested_again(fleet, cli):
    *_, last = fleet.repeat(range(0, 10 * DAY, HOUR), job("sync", "⚠️ The cache was cold."), "watch")
    fleet.repeat(range(10 * DAY, END, DAY), job("sync", "All was copied."), "fyi", silent=True)
    fleet.save()

    def changes():
        return json.loads(cli("review", "--brief", "--json").stdout)["review"]["changes"]

    assert len(changes()) == 1
    cli("rule", link(last), "--fixed", now=START + 10 * DAY)
    assert changes() == []


@pytest.mark.parametrize("named", [[], ["25 Nov"], ["2026-W48"], ["last week"]])
def test_a_week_runs_from_monday_and_is_set_against_the_one_before(month, home, named):
    document = json.loads(month("review", "--week", *named, "--json").stdout)

    assert (document["window"]["since"][:10], document["window"]["until"][:10]) == ("2026-11-23", "2026-11-30")
    assert (document["review"]["week"], document["previous"]["week"]) == ("2026-W48", "2026-W47")
    assert [it["title"] for it in document["review"]["turnover"]["new"]] == ["payroll: Nobody has been paid."]
    page = next(home.glob("reports/review-2026-W48-*.html")).read_text()
    assert "23–29 Nov 2026" in page
    assert "<td><bdi>Sun 29</bdi>" in page


def test_a_week_under_way_has_news_but_nothing_gone(month, fleet):
    fleet.post(29 * DAY + 2 * HOUR, job("till", "The till is dead."), "act")
    fleet.save()

    text = flat(month("review", "--week", "this week", "--brief"))

    assert "30 Nov–6 Dec is only partly covered" in text
    assert "1 new condition and 0 back. • act, understated The till is dead." in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--week", "soon"], "name one week"),
        (["--week", "2027-W20"], "has not begun"),
        (["--month", "nov", "--week"], "not both"),
    ],
)
def test_a_week_that_cannot_be_reviewed(cli, arguments, cause):
    result = cli("review", *arguments, now=START + END)

    assert (result.exit_code, cause in result.stderr) == (2, True)


def test_the_page_keeps_a_finding_about_a_job_that_died_before_the_month(fleet, cli, home):
    fleet.repeat(range(-20 * DAY, -DAY, DAY), hermes("backups", "The backup finished."), "fyi")
    fleet.post(DAY, hermes("digest", "Three articles today.", "d" * 12), "fyi")
    fleet.save()

    cli("review", "--month", "2026-11", now=START + 31 * DAY)

    assert ["has missed" in next(home.glob(f"reports/*.{it}")).read_text() for it in ("md", "html")] == [True, True]


def test_missed_alarms_that_are_new_are_not_said_to_be_unsure(month, fleet):
    fleet.post(26 * DAY, job("oven", "Perhaps the oven is off."), "act", or_else=["watch"])
    fleet.save()
    assert "unread. That includes 1 of the new ones above. The judge is unsure of 1" in flat(month("review"))
