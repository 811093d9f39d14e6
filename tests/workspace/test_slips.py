"""An owner's slips with files and streams lose nothing, and end in no traceback."""

import pytest

from audit.errors import AuditError
from audit.home.config import load_config
from audit.text.files import standard_input


def test_an_empty_export_does_not_replace_a_full_one(cli, tmp_path):
    (backup := tmp_path / "rulings.jsonl").write_text("precious\n")

    assert "rule --from" in cli("rule", "--export", backup).stderr
    assert backup.read_text() == "precious\n"


@pytest.mark.parametrize("name", ["audit.toml", ".env"])
def test_no_output_replaces_the_settings(cli, home, name):
    home.mkdir()

    assert "holds your settings" in cli("docket", "--output", home / name).stderr


def test_a_dash_names_no_file(cli, fleet):
    fleet.post(0, "The disk is full.", "act")
    fleet.audit(60)

    assert '"cards"' in cli("docket", "--all", "--offline", "--output", "-").stdout
    assert "not to standard output" in cli("rule", "--export", "-").stderr


def test_a_closed_standard_input_is_empty(monkeypatch):
    monkeypatch.setattr("sys.stdin", None)

    assert standard_input() == b""


@pytest.mark.parametrize("port", ["99999", "abc"])
def test_a_wrong_port_is_blamed_on_the_setting(tmp_path, port):
    (path := tmp_path / "audit.toml").write_text(f'[bot]\napi_url = "http://127.0.0.1:{port}"')

    with pytest.raises(AuditError, match=r"bot\.api_url"):
        load_config(path)
