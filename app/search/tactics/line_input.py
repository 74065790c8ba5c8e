"""Tells whether a prompt wants a whole line, where the terminal's mode does not say."""

from playtroupe.model.actions import Key
from playtroupe.search.state.bot import BotState

_ECHOES_TO_ASSUME_LINES = 2


class LineInput:
    def __init__(self, bot: BotState) -> None:
        self._bot = bot
        self.echoed = False
        """The last key was only shown after the prompt."""

    def learn(self) -> None:
        """A prompt that only shows the key after itself is collecting a line."""
        here = self._bot.here
        before, after, action = here.before.seen, here.view.seen, here.action
        self.echoed = False
        if (
            isinstance(action, Key)
            and len(action.name) == 1
            and here.before.prompt
            and not before.reads_lines
        ):
            x, y = before.cursor
            rows = after.text.split("\n")
            shown = (
                after.cursor == (x + 1, y)
                and y < len(rows)
                and rows[y][x : x + 1].lower() == action.name.lower()
            )
            self.echoed = shown and len(after.output) < len(rows[y]) + 20
            if self.echoed or not here.no_effect:
                self._bot.record(f"echo {here.before.question_id}", self.echoed)
                self._bot.record("echo", self.echoed)

    def is_wanted(self) -> bool:
        bot, view = self._bot, self._bot.here.view
        if view.seen.reads_lines or not view.prompt:
            return view.seen.reads_lines
        habits = bot.world.habits
        if habits[f"tried echo {view.question_id}"]:
            return bot.success(f"echo {view.question_id}") > 0.5
        if not view.transcript or view.paging:
            return False
        # A bare ">" at the end of a transcript is a command line, unless keys have been seen to work at prompts.
        bare = (
            view.prompt.text.strip() in (">", ">>", ">>>", "$")
            and habits["tried echo"] == habits["worked echo"]
        )
        return bare or (habits["worked echo"] >= _ECHOES_TO_ASSUME_LINES and bot.success("echo") > 0.7)
