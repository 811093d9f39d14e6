"""`judge`: what is offered, the exam, and what a model that fails it may still do."""

import json
import socket
import tomllib

import pytest

from audit.judge.llm.endpoint import PROVIDERS
from audit.model.time import DAY, HOUR
from tests.llm.server import EXAM_KEY, Raw, answer
from tests.triage.terminal import Terminal

ONE_ALARM = next(text for text, grade in EXAM_KEY.items() if grade == "act")


@pytest.fixture
def programs(tmp_path, monkeypatch, llm):
    """A machine with no LLM, on which the returned function installs programs."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    for provider in PROVIDERS:
        monkeypatch.delenv(f"{provider.upper()}_BASE_URL")
    return lambda *names: [(folder / name).touch(0o755) for name in names]


def offered(cli):
    document = json.loads(cli("judge", "--json").stdout)
    return {offer["name"]: offer for offer in document["offers"]}, " ".join(document["notes"])


def saved(home):
    return tomllib.loads((home / "audit.toml").read_text()).get("judge") if (home / "audit.toml").exists() else None


def test_a_bare_machine_offers_the_local_models_and_says_how_to_choose(programs, cli, home):
    result = cli("judge")

    assert list(offered(cli)[0]) == ["embedded", "deep"]
    assert (result.exit_code, "GB of disk" in result.stdout, saved(home)) == (0, True, None)
    assert "forum-audit judge JUDGE" in result.stdout


def test_programs_keys_and_ollamas_models_are_found_and_nothing_is_asked_of_them(programs, cli, llm, monkeypatch):
    programs("claude", "llm", "codex", "ollama")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "the-key")
    llm.models = Raw(200, json.dumps({"data": [{"id": it} for it in ("small:3b", "big:cloud", "an-embedder")]}))

    offers, notes = offered(cli)

    llms = ["command:claude", "command:llm", "anthropic:MODEL", "ollama:big:cloud", "ollama:small:3b"]
    assert list(offers)[2:] == llms
    assert all("tokens for 1,000" in offers[name]["costs"] and "masked" in offers[name]["sends"] for name in llms)
    assert ["cloud" in offers[name]["sends"] for name in llms[-2:]] == [True, False]
    assert ("Not offered: codex" in notes, "the-key" in repr(offers), llm.requests + llm.exams) == (True, False, [])


def test_ollama_on_this_machine_is_asked_past_a_proxy(programs, cli, llm, monkeypatch):
    programs("ollama")
    llm.models = Raw(200, '{"data": [{"id": "small:3b"}]}')
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{deaf.getsockname()[1]}")

        assert "ollama:small:3b" in offered(cli)[0]


@pytest.mark.parametrize("reply", [None, Raw(200, '{"data": null}'), Raw(200, "<html>"), Raw(500)])
def test_an_ollama_that_lists_nothing_is_named_with_the_fix(programs, cli, llm, reply):
    programs("ollama")
    llm.models = reply

    offers, notes = offered(cli)

    assert (len(offers), "`ollama serve`" in notes) == (2, True)


def test_a_judge_that_passes_is_saved_beside_the_other_settings_and_not_examined_again(
    cli, llm, configure, home, fleet
):
    configure("# mine\n[llm]\nconcurrency = 1\n")

    result = cli("judge", "OpenAI: test")
    fleet.post(0, "The pump has stopped", "fyi")
    [judged] = fleet.audit(DAY).cards

    assert "passed the exam: 40 of 40 cards right" in result.stdout
    assert (saved(home), "# mine" in (home / "audit.toml").read_text()) == ("openai:test", True)
    assert (judged.grade, judged.judge, len(llm.exams)) == ("act", "llm:openai:test", 1)


def test_one_missed_alarm_fails_and_is_saved_only_on_request(cli, llm, home):
    llm.exam_reply = answer(lambda text: "watch" if text == ONE_ALARM else EXAM_KEY[text])

    refused = cli("judge", "openai:test", "--json")
    document = json.loads(refused.stdout)

    assert (document["exam"]["right"], document["exam"]["passed"], document["saved"]) == (39, False, False)
    assert (refused.exit_code, saved(home)) == (1, None)
    assert (cli("judge", "openai:test", "--anyway").exit_code, saved(home)) == (0, "openai:test")


def test_a_model_whose_answers_are_unusable_fails_and_is_not_said_to_have_missed_nothing(cli, llm):
    llm.exam_reply = answer(EXAM_KEY.get, quote="words of its own")

    said = cli("judge", "openai:test").output

    assert ("failed the exam: 0 of 40 cards right, no usable answer for 40" in said, "missed" in said) == (True, False)
    assert "Its quote was not in the card." in said


@pytest.mark.parametrize(("name", "said"), [("openai:test", "key was refused"), ("openai:MODEL", "a model's name")])
def test_a_judge_that_cannot_sit_the_exam_is_neither_saved_nor_failed(cli, llm, home, name, said):
    llm.exam_reply = Raw(401)

    result = cli("judge", name, "--anyway")

    assert (said in result.stderr, saved(home), (home / "exams.json").exists()) == (True, None, False)


def test_the_embedded_judge_takes_the_place_of_a_mistyped_one(cli, configure, home):
    configure('judge = "opnai:test"')

    assert "opnai:test" in cli("judge").stdout
    assert ("of 40 cards right" in cli("judge", "embedded").stdout, saved(home)) == (True, "embedded")


def test_a_model_that_failed_on_first_use_raises_but_buries_and_groups_nothing(fleet, llm):
    llm.exam_reply = answer("fyi")
    llm.replies = [answer(lambda text: "fyi" if "Backup" in text else "act", together=lambda text: "all")]
    fleet.post(0, "Backup failed", "act")
    fleet.post(HOUR, "Lunch is served at noon", "fyi")

    audit = fleet.audit(DAY, judge="openai:test")

    assert [(it.grade, it.sure) for it in audit.cards] == [("act", True), ("act", False)]
    assert [(it.needs_owner, it.in_doubt) for it in audit.conditions] == [(True, False), (False, True)]
    assert any("failed the exam" in note for note in audit.coverage.notes)


def test_at_a_terminal_the_owner_picks_by_number_and_may_try_again(programs, llm, home, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", llm.url)
    terminal = Terminal(home, "judge", rows=50, columns=200)

    terminal.shows("3  openai:MODEL", "Which one?")
    terminal.press("9\n", "no number 9")
    terminal.press("3\n", "The model's name")
    terminal.press("test\n", "passed the exam", "Saved in")

    assert (terminal.ends(), saved(home)) == (0, "openai:test")
