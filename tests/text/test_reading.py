"""Files of JSON lines, as people and agents save them."""

import pytest

from audit.errors import AuditError
from audit.text.files import decode
from audit.text.jsonl import read_lines


@pytest.mark.parametrize(
    "text", ['{"n": 1},\n{"n": 2},\n', '```JSON\n{"n": 1}\n\n{"n": 2}\n```', '[{"n": 1}, {"n": 2}]'], ids=repr
)
def test_what_stands_between_objects_changes_nothing(text):
    assert [line.record for line in read_lines(text, "file", "cards")] == [{"n": 1}, {"n": 2}]


@pytest.mark.parametrize(
    ("second", "said"),
    [
        ('{"text": "Backup fai', "cut short"),
        ('{"text": "Backup failed"\n', "cut short"),
        ('{"text": "Backup failed",}', "no comma before"),
        ("{“text”: “Backup failed”}", "straight quotes"),
        ("I hope this helps!", "nothing else"),
    ],
)
def test_a_line_that_is_not_json_gets_the_fix_that_fits(second, said):
    with pytest.raises(AuditError, match=f"line 2: .*{said}"):
        read_lines('{"n": 1}\n' + second, "file", "cards")


def test_a_byte_order_mark_does_not_shift_the_line_of_a_bad_byte():
    with pytest.raises(AuditError, match="line 2"):
        decode(b"\xef\xbb\xbf[owners]\n\xc9mile", "file")
