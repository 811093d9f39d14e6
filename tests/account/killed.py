"""A pull that kills its own process partway."""

import os
import signal
from itertools import count

from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.sources import account


def pull(home, now, kill_at):
    """Die at the `kill_at`-th SQL statement, or return how many there were. A batch of rows counts once."""
    workspace = Workspace(home, clock=lambda: now)
    steps, last = count(1), ""

    def step(statement):
        nonlocal last
        if statement[:30] != last and next(steps) == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)
        last = statement[:30]

    with workspace.archive() as archive:
        archive._db.set_trace_callback(step)
        account.pull(workspace, archive, Query(), now - 30 * 86400)
    return next(steps) - 1
