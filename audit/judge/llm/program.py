"""An LLM behind a program that the owner has: the prompt on standard input, the answer on standard output."""

import asyncio
import json
import os
import re
import shutil
import signal
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from audit.errors import AuditError, nearest
from audit.home.workspace import Workspace
from audit.judge.llm.request import Failure, Shape, Spending, estimate_tokens, misshapen
from audit.text.phrases import clip
from audit.text.secrets import mask_secrets


class Preset(NamedTuple):
    arguments: tuple[str, ...]
    """They leave the model no tool, and keep the cards out of the program's logs."""
    model_option: tuple[str, ...]


PRESETS = {
    "claude": Preset(("-p", "--tools", "", "--strict-mcp-config", "--no-session-persistence"), ("--model",)),
    "llm": Preset(("prompt", "--no-log", "--no-stream"), ("--model",)),
}
_MOST_BYTES = 2**20
_OUR_SECRETS = ("TELEGRAM_", "FORUM_AUDIT_")


def command_of(workspace: Workspace, preset: str) -> list[str]:
    """The arguments of `PRESET` or `PRESET:MODEL`; with neither, those in `audit.toml`."""
    name, _, model = preset.partition(":")
    if name in PRESETS:
        arguments, model_option = PRESETS[name]
        return [name, *arguments, *((*model_option, model) if model else ())]
    if name:
        raise AuditError(
            f"There is no preset for {name!r}.{nearest(name, PRESETS)} Presets exist only where a program's tools can "
            f"be switched off: {', '.join(PRESETS)}. For another, use `--judge command` and set `command` under [llm]."
        )
    if not workspace.config.llm.command:
        raise AuditError(
            f'Set `command = ["PROGRAM", "ARGUMENT"]` under [llm] in {workspace.config_path}, '
            f"or name a preset: {', '.join(f'command:{name}' for name in PRESETS)}."
        )
    return list(workspace.config.llm.command)


class ProgramChannel:
    """Each call runs with no shell, in an empty folder, and without our own credentials."""

    def __init__(self, command: Sequence[str], home: Path) -> None:
        self._name, *self._arguments = command
        found = shutil.which(home / Path(self._name).expanduser() if os.sep in self._name else self._name)
        if not found:
            hint = 'List each argument apart: ["llm", "-m", "MODEL"].' if " " in self._name else "Give its full path."
            raise AuditError(f"The program {self._name!r} was not found, or is not executable. {hint}")
        self._path = Path(found).absolute()
        self.place = f"through {self._path}"

    def open(self) -> AbstractAsyncContextManager[None]:
        return nullcontext()

    async def ask(self, instructions: str, data: str, shape: type[Shape], tally: Spending) -> Shape:
        # Some programs attach the file that `@PATH` names. To JSON, the escape is the same text.
        inert = data.replace("@", r"\u0040")
        prompt = f"{instructions}\n\nThe data:\n{inert}\n"
        tally.input_tokens += estimate_tokens(prompt)
        try:
            output = await self._run(prompt)
        except (OSError, ValueError) as error:
            raise Failure(f"{self._path} could not be run ({error}).", fatal=True) from error
        tally.output_tokens += estimate_tokens(output)
        return _last_answer(output, shape)

    async def _run(self, prompt: str) -> str:
        environment = {name: value for name, value in os.environ.items() if not name.startswith(_OUR_SECRETS)}
        with TemporaryDirectory(prefix="forum-audit-") as empty, TemporaryFile() as given:
            given.write(prompt.encode())
            given.seek(0)
            pipe = asyncio.subprocess.PIPE
            process = await asyncio.create_subprocess_exec(
                self._path,
                *self._arguments,
                stdin=given,
                stdout=pipe,
                stderr=pipe,
                cwd=empty,
                env=environment,
                start_new_session=True,
            )
            try:
                output, errors = await asyncio.gather(self._read(process.stdout), self._read(process.stderr))
                status = await process.wait()
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)  # with whatever it started
                await process.wait()
        if status:
            said = clip(mask_secrets((errors.strip() or output.strip()).rpartition("\n")[2]), 160) or "no reason given"
            raise Failure(f"{self._name} ended with status {status} ({said}). Check that it runs by hand.")
        return output

    async def _read(self, stream: asyncio.StreamReader | None) -> str:
        assert stream
        try:
            await stream.readexactly(_MOST_BYTES)
        except asyncio.IncompleteReadError as ended:
            return ended.partial.decode(errors="replace")
        raise Failure(f"{self._name} wrote over {_MOST_BYTES >> 20} MB, and was stopped.", fatal=True)


def _last_answer(output: str, shape: type[Shape]) -> Shape:
    """Programs put thinking, drafts and code fences around it. A draft never stands in for a misshapen answer."""
    if starts := list(re.finditer(rf'\{{\s*"{next(iter(shape.model_fields))}"', output)):
        with suppress(ValueError, RecursionError):
            return shape.model_validate(json.JSONDecoder(strict=False).raw_decode(output, starts[-1].start())[0])
    raise misshapen()
