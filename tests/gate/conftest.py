import json

import pytest

from tests.fleet import START


@pytest.fixture
def gate(cli):
    """Pass a card through at some time of the timeline, and return the JSON."""

    def gate(at, text, *options, source="backups"):
        result = cli("gate", "--source", source, "--json", *options, input=text, now=START + at)
        assert (result.exit_code, result.stderr) == (0, "")
        return json.loads(result.stdout)

    return gate


@pytest.fixture
def settings(workspace):
    def write(text):
        workspace.home.mkdir(exist_ok=True)
        workspace.config_path.write_text(text)

    return write
