"""A delivery policy as TOML: a file of its own, or the `[policy]` table of `audit.toml`."""

from pathlib import Path

from audit.errors import AuditError
from audit.home.config import load_toml
from audit.model.policy import Policy
from audit.text.files import read_text, write_text


def load_policy(path: Path) -> Policy:
    policy = load_toml(path, Policy)
    if not policy.rules:
        raise AuditError(f'{path} turns no rule on. Add a line such as `min_grade = "act"`; see `replay --help`.')
    return policy


def policy_toml(policy: Policy) -> str:
    import tomlkit

    return tomlkit.dumps(policy.rules)


def save_policy(settings: Path, policy: Policy) -> None:
    """Replace `[policy]`, and keep the owner's other settings and comments."""
    import tomlkit

    document = tomlkit.parse(read_text(settings) if settings.exists() else "")
    document["policy"] = policy.rules
    write_text(settings, tomlkit.dumps(document))
