"""The help and the docs, against the code that they describe."""

import re
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest

from audit.cli import main
from audit.home.config import load_config
from audit.model.thresholds import Thresholds

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("name", main.list_commands(None))
def test_every_command_has_an_example_and_is_in_the_docs(cli, name):
    assert re.search(rf"Examples?:\n.*forum-audit .*{name}", cli(name, "--help").stdout)
    assert f"`{name}`" in (ROOT / "docs/commands.md").read_text()


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "audit", "--help"]
    imported = set(re.findall(r"\| +(\w+)", subprocess.run(command, capture_output=True, text=True, check=True).stderr))

    assert "click" in imported
    assert not imported & {
        "telethon",
        "pandas",
        "numpy",
        "matplotlib",
        "onnxruntime",
        "pydantic",
        "dateparser",
        "jinja2",
    }


def test_the_documented_settings_are_the_real_ones(tmp_path):
    page = (ROOT / "docs/configuration.md").read_text()
    (tmp_path / "audit.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])

    assert load_config(tmp_path / "audit.toml").thresholds.sleep_from_hour == 23
    assert dict(re.findall(r"^\| `(\w+)` \| (.*?) \|", page, re.MULTILINE)) == {
        name: str(list(value) if isinstance(value, tuple) else value) for name, value in asdict(Thresholds()).items()
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())

    assert [target for target in targets if not (page.parent / target).exists()] == []
