"""The guard is called directly here, so that even a broken guard sends nothing anywhere."""

import subprocess
import sys

import pytest

from tests.guard.sitecustomize import LeftLoopback

DOCUMENTATION_ADDRESS = "192.0.2.1"


def test_the_guard_is_installed_and_refuses_all_but_loopback():
    sys.audit("socket.connect", None, ("127.0.0.1", 443))
    with pytest.raises(LeftLoopback):
        sys.audit("socket.connect", None, (DOCUMENTATION_ADDRESS, 443))
    with pytest.raises(LeftLoopback):
        sys.audit("socket.getaddrinfo", "example.invalid", 443, 0, 0, 0)


def test_subprocesses_have_the_guard_too():
    script = f"import sys; sys.audit('socket.connect', None, ('{DOCUMENTATION_ADDRESS}', 443))"

    assert b"LeftLoopback" in subprocess.run([sys.executable, "-c", script], capture_output=True, check=False).stderr
