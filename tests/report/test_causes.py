"""One error that stops many jobs reads as one entry, which hides none of them."""

import json
import re

import pytest

from audit.model.time import DAY, HOUR
from audit.render.markdown import render_markdown
from audit.render.summary import report_page
from tests.fleet import OPS, OWNER, START, link
from tests.report.test_night import MORNING, NIGHT, job

JOBS = ("orders", "credit", "stock (daily)", "digest")
KEY = "A live payment key is in a public repository."


def stop(fleet, at, name, days=6, **reading):
    error = f"RuntimeError: HTTP 402: No credit is left. It renews in {days} days."
    return fleet.post(at, job(name, f"⚠️ Cron '{name}' failed: {error}"), "act", **reading)


def shown(cli, fleet, command, heading="Needs you now"):
    """The entries of one list, each on one line."""
    fleet.save(MORNING)
    output = cli(command, "--offline", now=START + MORNING).stdout
    section = output.partition(f"\n{heading}\n")[2].partition("\n\n")[0]
    return [" ".join(entry.split()) for entry in section.split("• ")[1:]]


@pytest.fixture
def outage(fleet):
    fleet.post(NIGHT - 3 * DAY, job("sweep", KEY), "act")
    first = stop(fleet, NIGHT - 9 * HOUR, JOBS[0], days=7)
    return [first, *(stop(fleet, NIGHT + n * HOUR, name) for n, name in enumerate(JOBS[1:]))]


@pytest.mark.parametrize("command", ["ask", "report"])
def test_an_outage_is_one_entry_with_every_job_and_id(cli, fleet, outage, command):
    cause, other = shown(cli, fleet, command)

    assert cause.startswith("Same error in 4 conditions: Cron '…' failed: RuntimeError: HTTP 402: No credit is left.")
    assert "renews in 6 days. Ops · 4 cards over 11 h, last 30 Nov 02:00" in cause
    ids, new = {it.source.job: it.id for it in fleet.audit(MORNING).needs}, ", new" * (command == "ask")
    assert f"orders (id {ids['orders']}, 7 days)" in cause
    assert all(f"{name} (id {ids[name]}{new})" in cause for name in JOBS[1:])
    assert (cause.endswith(link(outage[-1])), KEY in other) == (True, True)
    assert len(json.loads(cli("ask", "--json", now=START + MORNING).stdout)["open"]["needs_owner"]) == 5


def test_what_holds_for_one_job_only_stands_beside_its_name(cli, fleet, outage):
    fleet.post(NIGHT + 5 * HOUR, "On it.", sender=OWNER, reply_to=outage[-1])
    fleet.room(OPS, read_up_to=1)

    cause = shown(cli, fleet, "report")[0]

    assert re.search(r"02:00 · unread .* digest \(id \w+, open, answered\)", cause)
    assert (cause.count("unread"), cause.count("answered")) == (1, 1)


def test_its_one_command_closes_those_jobs_and_no_other(cli, fleet, outage):
    command = shown(cli, fleet, "ask")[0].split("`")[1]
    cli(*command.split()[1:], now=START + MORNING)

    assert [KEY in entry for entry in shown(cli, fleet, "ask")] == [True]


def test_the_file_keeps_each_jobs_whole_entry_under_the_error(fleet, outage):
    text = render_markdown(report_page(fleet.audit(MORNING))).partition("## Needs you now")[2].partition("\n## ")[0]

    assert (text.count("\n### "), text.count("\n#### "), text.count("**Next:**")) == (2, 4, 5)
    assert all(f"<{link(id)}>" in text for id in outage)
    assert "renews in 7 days" in text


@pytest.mark.parametrize("command", ["ask", "report"])
def test_an_outage_in_doubt_pushes_no_other_doubt_off_the_list(cli, fleet, command):
    for n, name in enumerate(JOBS):
        stop(fleet, NIGHT + n * HOUR, name, or_else=["watch"], danger=0.55)
    fleet.post(NIGHT, job("sweep", KEY), "watch", or_else=["act"], danger=0.4)

    cause, other = shown(cli, fleet, command, "In doubt")

    assert all(f"{it.source.job} (id {it.id})" in cause for it in fleet.audit(MORNING).doubts if it.source.job in JOBS)
    assert (cause.startswith("Same error in 4"), KEY in other) == (True, True)


@pytest.mark.parametrize(
    ("body", "one", "other"),
    [
        ("⚠️ Cron '{}' failed: HTTP {}: The request was refused.", "401", "429"),
        ("⚠️ Cron '{}' failed: Cannot reach {}.", "web-01", "web-02"),
        ("⚠ Cron watchdog '{}' script failed\n\nScript exited with code 1\nstderr:\n{}", "Disk full", "Bad password"),
    ],
)
def test_other_errors_stay_apart(cli, fleet, body, one, other):
    for name, detail in (("orders", one), ("stock", other)):
        fleet.post(NIGHT, job(name, body.format(name, detail)), "act")

    assert ["Same error" in entry for entry in shown(cli, fleet, "ask")] == [False, False]


@pytest.mark.parametrize("command", ["ask --last", "ask went", "report --brief"])
@pytest.mark.parametrize("doubt", [{}, {"or_else": ["watch"], "danger": 0.55}], ids=["sure", "in doubt"])
@pytest.mark.parametrize("jobs", [2, 14])
def test_every_other_list_has_one_entry_too(cli, fleet, command, doubt, jobs):
    for n in range(jobs):
        stop(fleet, NIGHT + n, f"job-{n}", **doubt)
    fleet.post(NIGHT - DAY, job("sweep", KEY), "act", **doubt)
    fleet.post(NIGHT + HOUR, job("backup", "🚨 The backup went well."), "fyi")
    fleet.post(NIGHT + HOUR, job("mail", "The mail went out."), "fyi")
    stopped = [it for it in fleet.audit(MORNING).conditions if it.source.job.startswith("job-")]

    output = " ".join(cli(*command.split(), "--offline", now=START + MORNING).stdout.split())

    assert (output.count("HTTP 402"), f"Same error in {jobs} conditions" in output) == (1, True)
    assert all(f"{it.source.job} (id {it.id})" in output for it in stopped)
    assert "payment key" in output


def reviewed(cli, fleet, *options):
    fleet.save(MORNING)
    return " ".join(cli("review", "--month", "2026-11", "--offline", *options, now=START + MORNING).stdout.split())


@pytest.mark.parametrize("options", [(), ("--brief",)])
def test_the_review_gives_an_outage_one_entry(cli, fleet, outage, options):
    output = reviewed(cli, fleet, *options)

    assert (output.count("HTTP 402"), "Same error in 4 conditions" in output, KEY in output) == (1, True, True)
    assert all(f"{name} (id " in output for name in JOBS)


@pytest.mark.parametrize("worse", [0, 3], ids=["shown whole", "in the short list"])
def test_an_outage_that_is_not_new_is_one_alarm_to_miss(cli, fleet, workspace, worse):
    for n, name in enumerate(JOBS):
        stop(fleet, n - DAY, name)
        stop(fleet, n + DAY, name)
    for n in range(worse):
        fleet.repeat((-DAY, NIGHT), job(f"sweep-{n}", f"The key of web-{n} is public."), "act")

    screen = reviewed(cli, fleet).partition("Real alarms that were easy to miss")[2]
    html, markdown = (next(workspace.home.glob(f"reports/review*.{it}")).read_text() for it in ("html", "md"))
    html, markdown = (it.partition("Real alarms that were")[2].partition("Against")[0] for it in (html, markdown))

    assert (screen.count("HTTP 402"), html.count("HTTP 402"), markdown.count("\n#### ")) == (1, 1, 4)
    assert all(f"{name} (id " in screen and f"{name} (id " in html for name in JOBS)


def test_the_reviews_command_closes_only_the_jobs_that_are_still_stopped(cli, fleet, outage):
    fleet.post(NIGHT + 4 * HOUR, job(JOBS[-1], "The digest went out."), "fyi")

    output = reviewed(cli, fleet)

    stopped = {it.id for it in fleet.audit(MORNING).needs if it.source.job in JOBS[:-1]}
    assert re.search(r"digest \(id \w+, recovered 30 Nov 04:00\)", output)
    assert (set(re.findall(r"all are fixed: `forum-audit rule (.*?) --fixed", output)[0].split()), len(stopped)) == (
        stopped,
        3,
    )
