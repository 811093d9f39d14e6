"""Grades a card from its text alone. Importing this package loads no model and no numerical library."""

import hashlib
import os
from functools import cache
from pathlib import Path

from audit.errors import AuditError

# Unless this is set before it is imported, onnxruntime stores a device id and reports its use to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

WEIGHTS = Path(__file__).with_name("weights.safetensors")
LIKENESS = Path(__file__).with_name("likeness.safetensors")
"""A second, smaller change to the same base model, which brings wordings of one condition close together."""


class ModelUnavailable(AuditError):
    """The base model is not on this machine and could not be fetched."""


@cache
def version(weights: Path = WEIGHTS) -> str:
    """Names the embedded judge. It changes with the weights file, which holds the thresholds too."""
    with weights.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]
