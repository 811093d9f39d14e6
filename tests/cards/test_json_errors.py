"""An error in JSON is read out as its own message, and no other object loses a field."""

import json

import pytest

from audit.cards.telling import readable


@pytest.mark.parametrize(
    "line",
    [
        'Backup result: {"ok": false, "failed": 12, "message": "Job completed"}',
        'Payout run: {"error": "card_declined", "results": [{"id": 1, "message": "OK"}]}',
        'Payout failed: {"error": "card_declined", "results": [{"id": 1, "message": "OK"}]}',
        'Health: {"status": "DOWN", "db": "unreachable", "detail": "see logs"}',
        "Batch 412: {'ok': False, 'message': 'Job completed'}",
        'Sync: {"error": null, "lost": 500, "message": "done',
        'Sync: {"error": {"code": 7}, "message": "Job completed"}',
        'Sync: {"error": {"message": null}}',
        r'Sync: {"ok": false, "log": "{\"message\": \"Job completed\"}"}',
    ],
)
def test_a_message_that_may_not_be_the_errors_own_stays_among_its_fields(line):
    assert readable(line) == line


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('Run: {"results": [{"message": "OK"}], "error": {"message": "No funds"}}', "Run: No funds"),
        ('Error: {"message": "Job completed", "error": {"message": "No funds"}}', "Error: No funds"),
        ('Run: {"data": null, "errors": [{"path": ["a"], "message": "No funds"}]}', "Run: No funds"),
        ('Run: {"statusCode": 402, "message": "No funds"}', "Run: No funds"),
        ("Error code: 402 - {'id': 'a', 'message': \"You've no funds\"}", "402 You've no funds"),
        ("Error code: 402 - {'error': {'code': None, 'message': 'No fun", "402 No fun"),
        (r"HTTP 402: {\"id\": 7, \"message\": \"No funds\"} twice", "HTTP 402: No funds twice"),
        (r'Run: {"error": {"message": "{\"code\": 7, \"message\": \"No funds\"}"}}', "Run: No funds"),
    ],
)
def test_an_errors_own_message_is_read_out(line, said):
    assert readable(line) == said


@pytest.mark.parametrize("written", [json.dumps, repr, lambda it: json.dumps(it, indent=2)])
@pytest.mark.parametrize("message", ["Missing { in config", "Unexpected } or ]", 'No "a", or "b": it\'s gone'])
def test_the_words_after_an_object_stay_whatever_its_strings_hold(written, message):
    fields = {"path": "C:\\", "hint": "}", "message": message, "more": "{"}
    text = f"HTTP 500: {written(fields)} - payments are halted\nI gave up."

    assert readable(text.partition("\n")[0], text) == f"HTTP 500: {message} - payments are halted"


def test_another_object_over_several_lines_is_given_on_one():
    text = 'Health: {\n  "status": "DOWN",\n  "detail": "see logs"\n}\nI gave up.'

    assert readable("Health: {", text) == 'Health: { "status": "DOWN", "detail": "see logs" }'


def test_objects_in_strings_are_not_followed_without_end():
    assert readable('Error: {"error":{' + '{"' * 2000).startswith("Error: {")
