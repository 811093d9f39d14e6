"""Every test runs in a home of its own, and may reach nothing but loopback."""

import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from audit.cli import main
from audit.commands.demo import furnish
from audit.home.workspace import Workspace
from tests.fleet import Fleet
from tests.guard import sitecustomize

pytest_plugins = ["tests.telegram.fixtures"]

sitecustomize.forbid_other_hosts()


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """Only the model cache is shared with the real user."""
    user = tmp_path_factory.mktemp("user")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            ours = name.startswith(("TELEGRAM_", "FORUM_AUDIT_HOME", "FORUM_AUDIT_BOT"))
            if ours or name.upper().endswith(("_API_KEY", "_BASE_URL", "_PROXY")):
                patch.delenv(name)
        patch.setenv("XDG_CONFIG_HOME", str(user / "config"))
        patch.setenv("XDG_DATA_HOME", str(user / "data"))
        patch.setenv("TZ", "UTC")
        patch.setenv("COLUMNS", "120")
        # Python subprocesses import `sitecustomize` from here, and so get the same guard.
        patch.setenv("PYTHONPATH", str(Path(sitecustomize.__file__).parent), prepend=os.pathsep)
        patch.chdir(user)
        yield


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def workspace(home):
    return Workspace(home)


@pytest.fixture
def cli(home):
    """Run `forum-audit ARGS` in the test's home; `now` injects the clock."""

    def run(*args, input=None, now=None):
        clock = None if now is None else lambda: now
        arguments = ["--home", str(home), *map(str, args)]
        usual = {"FORUM_AUDIT_HOME": str(home)}  # so that suggested commands hold no temporary path
        return CliRunner(env=usual).invoke(main, arguments, input=input, obj=clock, catch_exceptions=False)

    return run


@pytest.fixture
def fleet(workspace):
    return Fleet(workspace)


@pytest.fixture(scope="session")
def copy_sample(tmp_path_factory):
    """Copies the sample's home to a folder, and returns the owner's workspace there. It is graded once a session."""
    prepared = Workspace(tmp_path_factory.mktemp("graded"))
    furnish(prepared)
    return lambda folder: Workspace(shutil.copytree(prepared.home, folder, dirs_exist_ok=True))


@pytest.fixture
def sample(copy_sample, home):
    """Puts the graded sample in the test's home."""
    return copy_sample(home)
