"""What an owner copies from a report into `never_silence` protects the job at the gate, or is said not to."""

import json
import sqlite3
from contextlib import closing

import pytest

from audit.model.time import DAY, HOUR
from tests.fleet import START, hermes
from tests.gate.cards import HEALTHY

OTHER = "Sorted the mail."


@pytest.fixture
def reported(fleet, cli):
    """Post a card, and return the id that `report` gives it."""

    def reported(text):
        fleet.post(0, text, "fyi")
        fleet.save(HOUR)
        conditions = json.loads(cli("report", "--offline", "--json", now=START + HOUR).stdout)["conditions"]
        return next(it["id"] for it in conditions if it["quote"] in text)

    return reported


@pytest.fixture
def pin(settings):
    return lambda *entries: settings(f"[policy]\nnever_silence = {json.dumps(entries)}\n")


@pytest.mark.parametrize("entry", ["{id}", "{prefix}", " {upper} ", "NIGHTLY-COPY", "Nightly Copy (Bot)"])
def test_an_id_or_a_name_from_a_report_protects_its_job_and_no_other(reported, pin, gate, entry):
    id = reported(hermes("Nightly Copy", HEALTHY))
    pin(entry.format(id=id, prefix=id[:4], upper=id.upper()))

    assert gate(DAY, "All files were copied.", source="nightly_copy")["reason"] == "pinned"
    assert gate(DAY, HEALTHY, source="mail")["reason"] == "below-grade"


@pytest.mark.parametrize("posted", [HEALTHY, hermes("Nightly Copy", HEALTHY)])
def test_a_job_with_another_name_in_the_chat_is_known_by_its_words(reported, gate, tmp_path, posted):
    file = tmp_path / "policy.toml"
    file.write_text(f'never_silence = ["{reported(posted)}"]')
    calls = [("sh", HEALTHY.replace("backup", "**backup**")), ("sh", "All files were copied."), ("mail", OTHER)]

    reasons = [gate(DAY, text, "--policy", file, source=source)["reason"] for source, text in calls]

    assert reasons == ["pinned", "pinned", "below-grade"]


def test_a_merged_id_holds_in_the_gate_and_in_replay(reported, pin, gate, cli):
    ids = reported(hermes("backups", HEALTHY)), reported(hermes("mail", OTHER, "e" * 12))
    assert cli("merge", *ids, now=START + HOUR).exit_code == 0

    for entry in (*ids, ids[0][:5]):
        pin(entry)
        options = "--min-grade", "act", "--never-silence", entry, "--offline", "--json"
        replayed = json.loads(cli("replay", *options, now=START + HOUR).stdout)
        assert [it["reason"] for it in replayed["cards"]] == ["pinned", "pinned"]
        assert not any(it["entry"] for it in replayed["flags"])
        assert [gate(DAY, HEALTHY)["reason"], gate(DAY, OTHER, source="mail")["reason"]] == ["pinned", "pinned"]


def test_the_start_of_one_of_the_gates_own_ids_holds(pin, gate):
    pin(gate(0, HEALTHY)["condition"][:5])

    assert gate(HOUR, HEALTHY)["reason"] == "pinned"


@pytest.mark.parametrize(("lock", "reason"), [("IMMEDIATE", "pinned"), ("EXCLUSIVE", "gate-failed")])
def test_it_does_not_wait_for_a_report(reported, pin, gate, workspace, lock, reason):
    pin(reported(hermes("backups", HEALTHY)))

    with workspace.lock(), closing(sqlite3.connect(workspace.archive_path)) as report:
        report.execute(f"BEGIN {lock}")
        passage = gate(DAY, HEALTHY)

    assert (passage["reason"], passage["send"], "no decision" in str(passage["error"])) == (reason, True, False)


def test_doctor_and_review_name_the_entries_that_protect_nothing(reported, pin, gate, cli, fleet, tmp_path):
    pin(reported(hermes("backups", HEALTHY)), "0badc0de")
    (tmp_path / "policy.toml").write_text('never_silence = ["payrol1"]')
    gate(2 * HOUR, HEALTHY)
    gate(2 * HOUR, OTHER, "--policy", tmp_path / "policy.toml", source="mail")
    fleet.save(DAY)

    checks = json.loads(cli("doctor", "--offline", "--json", now=START + DAY).stdout)["checks"]
    review = json.loads(cli("review", "--month", "2026-11", "--offline", "--json", now=START + DAY).stdout)["review"]

    assert [it["entry"] for it in review["gate"]["flags"] if it["entry"]] == ["0badc0de", "payrol1"]
    warnings = [it["detail"] for it in checks if (it["name"], it["status"]) == ("gate", "warning")]
    assert [it.split("“")[1].split("”")[0] for it in warnings] == ["0badc0de", "payrol1"]
