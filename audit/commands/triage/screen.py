"""The full-screen dialogue: one condition, one key."""

from collections.abc import Sequence

from prompt_toolkit import Application
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.styles import Style

from audit.commands.triage import view
from audit.commands.triage.session import Triage
from audit.errors import AuditError
from audit.model.cards import Grade
from audit.model.conditions import Condition, Mark
from audit.text.phrases import count

_RULINGS: dict[str, tuple[Grade | None, Mark | None]] = {
    "a": ("act", None),
    "w": ("watch", None),
    "f": ("fyi", None),
    "c": (None, "accept"),
    "n": ("fyi", "wanted"),
    "x": (None, "fixed"),
}
_QUIT = frozenset({"q", Keys.ControlC.value, Keys.ControlD.value})
_NARROWEST = 12
_TOO_EARLY = " Keys typed ahead were ignored."
_STYLE = Style.from_dict({"alarm": "bold ansired", "doubt": "bold ansimagenta", "key": "bold ansicyan", "dim": "dim"})


class Dialogue:
    def __init__(self, triage: Triage) -> None:
        self._triage = triage
        self._question = triage.question
        self._choices: Sequence[Condition] = ()
        self._pages: Sequence[StyleAndTextTuples] = ()
        self._said = ""
        self._drawn = False
        body = Window(FormattedTextControl(self._top, show_cursor=False), wrap_lines=True)
        foot = Window(FormattedTextControl(self._foot), wrap_lines=True, dont_extend_height=True)
        keys = KeyBindings()
        keys.add(Keys.Any)(self._pressed)
        keys.add(Keys.BracketedPaste)(lambda _: None)  # pasted text must not pass for a run of answers
        self._app: Application[None] = Application(
            Layout(HSplit([body, foot])), key_bindings=keys, style=_STYLE, full_screen=True, before_render=self._drain
        )

    def run(self) -> None:
        self._app.run()

    def _top(self) -> StyleAndTextTuples:
        if not self._question:
            return [("bold", "Nothing else waits for your word.")]
        if self._choices:
            return view.choices(self._question, self._choices)
        if self._pages:
            return self._pages[0]
        return view.question(self._question, self._triage.audit, self._triage.queue, *self._room())

    def _room(self) -> tuple[int, int]:
        """Width and height. The last column stays empty, because a full row would wrap."""
        size = self._app.output.get_size()
        return max(size.columns - 1, _NARROWEST), size.rows

    def _foot(self) -> StyleAndTextTuples:
        width, _ = self._room()
        return view.foot(self._said, width, asking=bool(self._question), choosing=bool(self._choices))

    def _drain(self, app: Application[None]) -> None:
        """A double tap, or a key that was held down, must not rule on cards that have not been on the screen."""
        if not self._drawn:
            app.key_processor.feed_multiple(app.input.read_keys())
            app.key_processor.process_keys()
            self._drawn = True

    def _pressed(self, event: KeyPressEvent) -> None:
        key = event.key_sequence[0].key.lower()
        if key in _QUIT:
            event.app.exit()
        elif not self._drawn:
            self._said = f"{self._said.removesuffix(_TOO_EARLY)}{_TOO_EARLY}"
        else:
            try:
                self._said = self._answer(key)
            except AuditError as error:
                self._said = str(error)
            except OSError as error:
                self._said = f"That was not stored: {error.strerror or error}. Check the free disk space."
            self._question, self._drawn = self._triage.question, False

    def _answer(self, key: str) -> str:
        """Act on a key, and say what it did."""
        triage, question = self._triage, self._question
        choices, self._choices = {str(number): it for number, it in enumerate(self._choices, 1)}, ()
        pages, self._pages = self._pages, ()
        if question and choices:
            if key not in choices:
                return "Nothing was merged."
            triage.merge(question, choices[key])
            return f"Merged into “{choices[key].title}”."
        if key == "u":
            triage.undo()
            return "Undone."
        if question is None:
            return self._said
        if key in _RULINGS:
            return view.settled(*_RULINGS[key], triage.rule(question, *_RULINGS[key]))
        if key == " ":
            self._pages = pages[1:] if pages else view.pages(question, triage.audit, *self._room())
            return f"{count(len(self._pages) - 1, 'more screen')}." if self._pages else ""
        if key == "d":
            triage.split(question)
            return "The worst card, with those that say the same, is now a condition of its own."
        if key == "m":
            self._choices = triage.candidates(question)[:9]
            return "" if self._choices else "There is no other condition."
        if key == "s":
            triage.skip(question)
            return "Skipped. It comes last next time."
        return "Press one of the keys below."
