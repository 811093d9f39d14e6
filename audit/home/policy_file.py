"""A delivery policy as TOML: a file of its own, or the `[policy]` table of `audit.toml`."""

from pathlib import Path

from audit.errors import AuditError
from audit.home.config import editing, load_toml
from audit.model.policy import Policy


def load_policy(path: Path) -> Policy:
    policy = load_toml(path, Policy)
    if not policy.rules:
        raise AuditError(f'{path} turns no rule on. Add a line such as `min_grade = "act"`; see `replay --help`.')
    return policy


def policy_toml(policy: Policy) -> str:
    import tomlkit

    return tomlkit.dumps(policy.rules)


def save_policy(path: Path, policy: Policy) -> None:
    with editing(path) as settings:
        settings["policy"] = policy.rules
