"""The way to a server, tried with the exam, which needs no local model."""

import json

import pytest

from audit.errors import AuditError
from audit.judge.llm.endpoint import Endpoint, NamedLlm
from audit.judge.llm.rank import sit_exam
from tests.llm.server import Raw, completion

CLIENTS = [NamedLlm("ollama", "test"), NamedLlm("anthropic", "test")]


@pytest.mark.parametrize("judge", CLIENTS, ids=str)
def test_cards_for_a_server_on_this_machine_pass_no_proxy(workspace, llm, monkeypatch, judge):
    monkeypatch.setenv("HTTP_PROXY", llm.url.removesuffix("/v1"))
    llm.exam_reply = Raw(401)

    with pytest.raises(AuditError):
        sit_exam(workspace, judge)

    assert {request.path[:4] for request in llm.exams} == {"/v1/"}  # a proxy is given the whole URL


@pytest.mark.parametrize(
    ("url", "is_direct"),
    [
        ("http://localhost:11434/v1", True),
        ("http://[::1]:8080", True),
        ("http://0.0.0.0:8080", True),
        ("http://localhost.example/v1", False),
        ("https://llm.example/v1", False),
    ],
)
def test_any_other_server_may_need_the_proxy(url, is_direct):
    assert Endpoint(CLIENTS[0], url, None).is_direct == is_direct


@pytest.mark.parametrize("judge", CLIENTS, ids=str)
def test_the_client_has_no_time_limit_that_would_cut_the_owners_short(workspace, llm, judge):
    sit_exam(workspace, judge)

    assert {request.headers.get("x-stainless-read-timeout") for request in llm.exams} <= {None, "None"}


@pytest.mark.parametrize(
    ("judge", "variables", "cause"),
    [
        (NamedLlm("openrouter", "unprefixed"), {}, "must be prefixed"),
        (CLIENTS[0], {"OLLAMA_BASE_URL": "http://127.0.0.256"}, "Invalid IPv4 address"),
        (CLIENTS[1], {"ANTHROPIC_BASE_URL": "https://127.0.0.1", "ALL_PROXY": "socks://127.0.0.1"}, "Unknown scheme"),
    ],
)
def test_a_client_that_cannot_be_set_up_says_why(workspace, monkeypatch, judge, variables, cause):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)

    with pytest.raises(AuditError, match=cause):
        sit_exam(workspace, judge)


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_refusal_comes_with_the_servers_reason(workspace, llm, status):
    llm.exam_reply = Raw(status, json.dumps({"error": {"message": "Not offered in your region"}}))

    with pytest.raises(AuditError, match="Not offered in your region"):
        sit_exam(workspace, CLIENTS[0])


def test_a_content_filter_is_named_and_is_no_fault_of_the_models(workspace, llm):
    llm.exam_reply = lambda request: completion(request, "", "content_filter")

    with pytest.raises(AuditError, match="content filter"):
        sit_exam(workspace, CLIENTS[0])
