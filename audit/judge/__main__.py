"""`python -m audit.judge` fetches and builds the model now, so that later runs need no network."""

import os
import sys
from pathlib import Path

from audit.judge import ModelUnavailable, version
from audit.judge.embedded import EmbeddedJudge


def main() -> None:
    folder = os.environ.get("FORUM_AUDIT_MODEL_DIR")
    try:
        EmbeddedJudge(Path(folder) if folder else None).prepare()
    except ModelUnavailable as error:
        sys.exit(str(error))
    print(f"The embedded judge {version()} is ready.")


if __name__ == "__main__":
    main()
