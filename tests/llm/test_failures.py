"""Whatever the server does, the report is written, and says what fell back."""

import pytest

from audit.model.time import DAY
from tests.fleet import hermes
from tests.llm.server import Raw, answer, completion

JUDGE = "openai:test"
ONE_BY_ONE = "[llm]\nconcurrency = 1\nbatch_cards = 1\n"
RETRIED = {
    "HTTP 500": Raw(500),
    "HTTP 429 (slow down)": Raw(429, '{"error": {"message": "slow down"}}', {"Retry-After": "0"}),
    "could not be reached": None,
    "was cut off": lambda request: completion(request, '{"conditions": [{"car', "length"),
    "did not fit the schema": answer("catastrophic"),
    "quote was not in the card": answer("fyi", quote="all is well"),
    "quote was not in": answer("fyi", quote=""),
    "left cards out": answer(None),
    "did not reply as an LLM does": Raw(200, "<html>Sign in</html>", {"Content-Type": "text/html"}),
    "did not reply as an LLM": Raw(200, '{"choices": []}'),
}


@pytest.fixture
def audit(fleet):
    def run(jobs="a", judge=JUDGE):
        for name in jobs:
            fleet.post(0, hermes(name, f"Job {name} halted", name * 12), "watch")
        return fleet.audit(DAY, judge=judge).coverage

    return run


@pytest.mark.parametrize("reason", RETRIED)
def test_a_failure_is_retried_then_falls_back_and_is_not_remembered(llm, audit, reason):
    llm.replies = [RETRIED[reason]] * 4 + [answer("act")]

    failed = audit()
    healed = audit("")

    assert (failed.llm.calls, failed.llm.fell_back, failed.judges) == (3, 1, {"embedded": 1})
    assert reason in failed.gaps[0].reason
    assert (healed.llm.calls, healed.gaps, healed.judges) == (2, (), {f"llm:{JUDGE}": 1})


def test_a_rejected_answer_is_corrected_and_its_tokens_count(llm, audit):
    llm.replies = [answer("fyi", quote="all is well"), answer("loud"), answer("act")]

    assert audit().llm.input_tokens == 300
    assert ["character for character" in str(request.body) for request in llm.requests] == [False, True, False]


def test_only_the_cards_that_a_reply_left_open_are_sent_again(llm, audit):
    llm.replies = [answer({"Job a halted": "act"}.get), answer("fyi", quote="invented")]

    coverage = audit("ab")

    assert [sorted(it.texts) for it in llm.requests] == [["Job a halted", "Job b halted"], *[["Job b halted"]] * 2]
    assert (coverage.judges, coverage.llm.answered) == ({f"llm:{JUDGE}": 1, "embedded": 1}, 1)


@pytest.mark.parametrize("judge", [JUDGE, "anthropic:test"])
@pytest.mark.parametrize(("status", "reason"), [(401, "_API_KEY"), (404, "does not serve test"), (307, "redirects")])
def test_a_refusal_stops_the_asking_at_once(llm, audit, configure, judge, status, reason):
    configure(ONE_BY_ONE)
    llm.replies = [Raw(status, headers={"Location": f"{llm.url}/elsewhere"})]

    coverage = audit("abc", judge)

    assert (len(llm.requests), coverage.llm.fell_back) == (1, 3)
    assert reason in coverage.gaps[0].reason


def test_a_server_that_stays_down_is_given_up(llm, audit, configure):
    configure(ONE_BY_ONE)
    llm.replies = [Raw(503)]

    assert (audit("abcdef").llm.fell_back, len(llm.requests)) == (6, 9)


def test_one_rejected_batch_does_not_stop_the_rest_or_leak_the_key(llm, audit, monkeypatch, configure):
    configure(ONE_BY_ONE)
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2")
    llm.replies = [Raw(400, '{"error": {"message": "too long for hunter2"}}'), answer("act")]

    coverage = audit("ab")

    assert (coverage.llm.calls, coverage.llm.answered) == (2, 1)
    assert "too long for [secret]" in coverage.gaps[0].reason


def test_a_silent_server_times_out(llm, audit, configure, cli):
    cli("grade", "--judge", JUDGE, input='{"text": "Sit the exam with no hurry"}')
    configure("[llm]\ntimeout_seconds = 1\nmax_calls = 1\n")
    llm.replies = [lambda request: llm.closing.wait() and None]

    assert "did not answer within 1 s" in audit().gaps[0].reason


@pytest.mark.parametrize(("url", "reason"), [("", "Set OPENAI_API_KEY"), ("localhost:80", "is not a URL")])
def test_a_missing_key_or_a_bad_url_sends_nothing(llm, audit, monkeypatch, url, reason):
    monkeypatch.setenv("OPENAI_BASE_URL", url)

    assert (reason in audit().gaps[0].reason, llm.requests) == (True, [])
