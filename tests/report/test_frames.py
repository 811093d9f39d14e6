import pytest

import audit
from audit.model.time import DAY, HOUR


@pytest.mark.parametrize("frame", ["cards", "conditions", "rooms", "findings"])
def test_an_empty_frame_has_every_column_that_each_row_has(fleet, home, frame):
    fleet.repeat(range(27 * DAY, 30 * DAY, 6 * HOUR), "CRITICAL: backup failed", "act")
    fleet.save()
    full = audit.run(home=home, offline=True)
    in_every_row = set.intersection(*map(set, full.document[frame]))

    columns = set(getattr(audit.Result(full.document | {frame: []}), frame).columns)

    # A finding also has the details of its own kind.
    assert columns <= in_every_row if frame == "findings" else columns == in_every_row
