"""Audit the alerts that machines post into Telegram forums.

>>> import audit
>>> result = audit.run(since="7d", offline=True)
>>> result.cards.query("verdict == 'overstated'").groupby("condition").size()
"""

from audit.errors import AuditError
from audit.library import Result, gate, run

__all__ = ["AuditError", "Result", "gate", "run"]
