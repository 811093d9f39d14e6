"""Grades a card from its text alone. Importing this package loads no model and no numerical library."""

import hashlib
import os
from functools import cache
from pathlib import Path

from audit.errors import AuditError

# Unless this is set before it is imported, onnxruntime stores a device id and reports its use to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

WEIGHTS = Path(__file__).with_name("weights.safetensors")
CALIBRATION = Path(__file__).with_name("calibration.json")
"""How the votes that the weights give become chances, and the chances a reading."""
LIKENESS = Path(__file__).with_name("likeness.safetensors")
"""A second, smaller change to the same base model, which brings wordings of one condition close together."""


class ModelUnavailable(AuditError):
    """The base model is not on this machine and could not be fetched."""


@cache
def version(*files: Path) -> str:
    """Names some files by their content; by default those that make the embedded judge what it is."""
    content = b"".join(file.read_bytes() for file in files or (WEIGHTS, CALIBRATION))
    return hashlib.sha256(content).hexdigest()[:12]
