"""`grade`, with the real judge."""

import json

import pytest

OUTAGE = "The payments database is down and every checkout is failing."


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_lines_keep_their_keys_and_order_and_no_home_is_made(cli, home):
    given = [{"n": 1, "text": OUTAGE, "tags": ["é"]}, {"text": "[api] [✅ Up] 200 - OK", "n": 2}]

    result = cli("grade", input="".join(f"{json.dumps(line)}\n" for line in given))

    outage, recovery = lines(result)
    assert list(outage) == ["n", "text", "tags", "claimed", "grade", "confidence", "verdict", "quote", "judge"]
    assert (outage["tags"], outage["claimed"], outage["grade"], outage["quote"]) == (["é"], "routine", "act", OUTAGE)
    assert (recovery["n"], recovery["grade"], result.exit_code) == (2, "resolved", 0)
    assert not home.exists()


def test_the_owners_markers_count(cli, home):
    home.mkdir()
    (home / "audit.toml").write_text('[markers]\ncritical = ["MAYDAY"]\n')

    result = cli("grade", "--json", input=json.dumps({"text": f"MAYDAY: {OUTAGE}"}))

    assert json.loads(result.stdout)["cards"][0]["claimed"] == "critical"


@pytest.mark.parametrize(
    "content",
    [
        '\ufeff{"text": "Backup failed"}\r\n\r\n{"text": "a\u2028b"}',
        '```jsonl\n{"text": "Backup failed"}\n{"text": "a\u2028b"}\n```\n',
        '[\n  {"text": "Backup failed"},\n  {"text": "a\u2028b"}\n]',
        '{\n  "text": "Backup failed"\n}\n{\n  "text": "a\u2028b"\n}\n',
    ],
)
def test_a_file_as_editors_and_jq_write_it(cli, content):
    assert [line["text"] for line in lines(cli("grade", input=content.encode()))] == ["Backup failed", "a\u2028b"]


def test_every_bad_line_is_named_and_nothing_is_printed(cli):
    result = cli("grade", input='{"text": "a"}\n{"Text": "b"}\n\n{"text": 4}\n')

    assert (result.exit_code, result.stdout) == (1, "")
    assert "line 2: it has no `text`. Is it under 'Text'?" in result.stderr
    assert "line 4: `text` must be text" in result.stderr


def test_a_blank_text_is_unknown_and_half_an_emoji_is_no_obstacle(cli):
    result = cli("grade", input='{"text": " "}\n{"text": null}\n{"text": "Backup failed \\ud83d"}\n')

    assert [line["grade"] is None for line in lines(result)] == [True, True, False]
    assert (result.exit_code, "line 1" in result.stderr) == (3, True)


def test_with_no_model_the_claim_is_still_read(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("audit.judge.cache.user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setenv("FORUM_AUDIT_MODEL_DIR", str(tmp_path))

    result = cli("grade", input=json.dumps({"text": f"🚨 {OUTAGE}"}))

    [line] = lines(result)
    assert (result.exit_code, line["claimed"], line["grade"], line["verdict"]) == (3, "critical", None, None)
    assert str(tmp_path) in result.stderr
