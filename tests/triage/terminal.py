"""The installed command in a pseudo-terminal, seen through a terminal emulator."""

import os
import sys
import time

import pexpect
import pyte

PATIENCE = 60


class Terminal:
    def __init__(self, home, *args, rows=24, columns=80):
        self._screen = pyte.Screen(columns, rows)
        self._stream = pyte.ByteStream(self._screen)
        self.raw = b""
        command = ["-m", "audit", "--home", str(home), *args]
        environment = os.environ | {"TERM": "xterm"}
        self.child = pexpect.spawn(sys.executable, command, dimensions=(rows, columns), env=environment)

    @property
    def text(self):
        return "\n".join(row.rstrip() for row in self._screen.display)

    def shows(self, *words):
        """Wait until the screen holds all of these, and return it."""
        deadline = time.monotonic() + PATIENCE
        while not all(it in self.text for it in words):
            assert time.monotonic() < deadline, f"{words} never came:\n{self.text}"
            assert self._read(), f"It ended without {words}:\n{self.text}"
        return self.text

    def press(self, keys, *words):
        self.child.send(keys)
        return self.shows(*words)

    def ends(self):
        while self._read():
            pass
        self.child.close()
        return self.child.exitstatus

    def _read(self):
        try:
            output = self.child.read_nonblocking(65536, timeout=0.1)
        except pexpect.TIMEOUT:
            return True
        except pexpect.EOF:
            return False
        self.raw += output
        self._stream.feed(output)
        return True
