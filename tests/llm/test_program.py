"""`--judge command`: a program of the owner's, kept away from everything but the prompt."""

import json
import os
import sys

import pytest

from audit.judge.exam import ExamScore
from audit.judge.llm.endpoint import NamedLlm
from audit.judge.llm.rank import record_score
from audit.model.time import DAY, HOUR
from tests.fleet import Fleet

ANSWERS = """
prompt = sys.stdin.read()
[card] = json.loads(prompt.splitlines()[-1])["sources"][0]["cards"]
seen = {"arguments": sys.argv[1:], "folder": os.listdir(), "variables": list(os.environ), "prompt": prompt}
open(sys.argv[0] + ".json", "w").write(json.dumps(seen))
for grade in ("fyi", "act"):
    cards = [{"id": 1, "quote": card["text"], "grade": grade}]
    condition = {"cards": cards, "headline": "", "reason": "", "next_step": ""}
    print("On second thoughts:\\n```json", json.dumps({"conditions": [condition]}), "```", sep="\\n")
"""


@pytest.fixture
def judged_by(tmp_path, monkeypatch, configure, workspace):
    """Installs a program that has passed its exam, and audits one card with it."""

    def run(code, judge="command", name="mine", settings=""):
        program = tmp_path / name
        program.write_text(f"#!{sys.executable}\nimport json, os, sys, time\n{code}")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        configure(f'[llm]\ncommand = ["mine", "; not a shell"]\n{settings}')
        record_score(workspace, NamedLlm(*judge.partition(":")[::2]), ExamScore(40, 40, 0, 14))
        fleet = Fleet(workspace)
        fleet.post(HOUR, "See @notes.txt: the pump stopped", "watch")
        return fleet.audit(DAY, judge=judge)

    return run


@pytest.mark.parametrize(
    ("judge", "name", "arguments"),
    [
        ("command", "mine", ["; not a shell"]),
        ("command:claude", "claude", ["-p", "--tools", "", "--strict-mcp-config", "--no-session-persistence"]),
        ("command:llm:big:7b", "llm", ["prompt", "--no-log", "--no-stream", "--model", "big:7b"]),
    ],
)
def test_it_gets_the_prompt_alone_and_its_last_answer_counts(judged_by, tmp_path, monkeypatch, judge, name, arguments):
    monkeypatch.setenv("TELEGRAM_API_HASH", "0" * 32)

    [judged] = judged_by(ANSWERS, judge, name).cards

    seen = json.loads((tmp_path / f"{name}.json").read_text())
    assert (judged.grade, judged.judge) == ("act", f"llm:{judge}")
    assert (seen["arguments"], seen["folder"]) == (arguments, [])
    assert ("TELEGRAM_API_HASH" in seen["variables"], "@" in seen["prompt"]) == (False, False)


@pytest.mark.parametrize(
    ("code", "options", "reason"),
    [
        ("sys.exit('Please log in')", {}, "status 1 (Please log in)"),
        ("print('I would rather not')", {}, "did not fit the schema"),
        pytest.param(ANSWERS.replace('"act")', '"URGENT")'), {}, "did not fit the schema", id="a sound draft"),
        ("while True: print('word ' * 999)", {}, "wrote over 1 MB"),
        ("", {"name": "another"}, "was not found"),
        ("", {"judge": "command:codex", "name": "codex"}, "no preset for 'codex'"),
    ],
)
def test_a_program_that_fails_leaves_a_gap_and_the_embedded_grade(judged_by, code, options, reason):
    audit = judged_by(code, **options)

    assert [(it.grade, it.judge) for it in audit.cards] == [("watch", "embedded")]
    assert reason in audit.coverage.gaps[0].reason


def test_a_program_that_hangs_is_ended(judged_by, tmp_path):
    code = "open(sys.argv[0] + '.pid', 'w').write(str(os.getpid())); time.sleep(600)"

    audit = judged_by(code, settings="timeout_seconds = 3\nmax_calls = 1")

    assert "did not answer within 3 s" in audit.coverage.gaps[0].reason
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "mine.pid").read_text()), 0)
