import json

import pytest


@pytest.fixture
def run_import(cli, tmp_path):
    """Run `import` on an export, given as its JSON value or its bytes."""

    def run(export, *options):
        path = tmp_path / "result.json"
        path.write_bytes(export if isinstance(export, bytes) else json.dumps(export, indent=1).encode())
        return cli("import", path, *options)

    return run


@pytest.fixture
def stored(workspace):
    """The archive's messages, by chat id and message id."""

    def read():
        with workspace.archive() as archive:
            chats = archive.chats.all()
            return {(it.chat_id, it.id): it for id in chats for it in archive.messages.between(id, 0, 2**40)}

    return read


@pytest.fixture
def imported(run_import, stored):
    """Import an export, and give the archive's messages by id."""

    def run(export, *options):
        result = run_import(export, *options)
        assert result.exit_code == 0, result.output
        return {message.id: message for message in stored().values()}

    return run
