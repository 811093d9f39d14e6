"""`python -m audit.judge` fetches and builds the model now, so that later runs need no network."""

import sys

from audit.errors import AuditError
from audit.home.workspace import Workspace, find_home
from audit.judge import version
from audit.judge.embedded import EmbeddedJudge


def main() -> None:
    try:
        EmbeddedJudge(Workspace(find_home()).model_dir).prepare()
    except AuditError as error:
        sys.exit(str(error))
    print(f"The embedded judge {version()} is ready.")


if __name__ == "__main__":
    main()
