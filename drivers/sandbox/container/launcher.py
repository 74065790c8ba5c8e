"""The driver's handle on a container's keeper. Whatever goes wrong with the engine is an error, never an exit."""

import errno
import os
from typing import Any

from playtroupe.drivers.process.launcher import Launched, Launcher
from playtroupe.drivers.sandbox.container.link import Said
from playtroupe.model.errors import LaunchError
from playtroupe.model.text import harmless


class ContainerLauncher(Launcher):
    def __init__(self, engine: str) -> None:
        self._engine = engine
        self._order: dict[str, Any] = {}
        super().__init__(portable=False, keeper="playtroupe.drivers.sandbox.container.keeper")

    def receive(self) -> tuple[tuple[Any, ...], list[int]]:
        message, files = super().receive()
        if message[0] == "broken":
            raise LaunchError(
                f"The {self._engine} container was stopped from outside, or stopped answering; "
                f"the game is not at fault. {harmless(message[1])}".strip(),
                "Check the engine and the machine's memory, then run again.",
            )
        if message[0] == "unlaunched":
            raise self._unlaunched(*message[1:])
        return message, files

    def _unlaunched(self, step: int, number: int) -> LaunchError:
        why, program = os.strerror(number), self._order["argv"][0]
        if step == Said.NO_FOLDER:
            return LaunchError(
                f"The game cannot start in the container's {self._order['cwd']}: {why}.",
                "Give the image a WORKDIR that every user can enter, or set container.folder.",
            )
        if step != Said.NOT_EXECUTED:
            return LaunchError(f"The container could not be made ready for an episode: {why}.", "Run again.")
        hints = {
            errno.ENOENT: "The image must hold it, with its loader or its #! line's interpreter. "
            'For a program in the game\'s folder, set container.folder = "/game".',
            errno.EACCES: "The game does not run as root, so let every user read and run it.",
        }
        return LaunchError(
            f"{program} could not be started in the container: {why}.",
            hints.get(number, "Check that it is a program for this machine, or a script with a #! line."),
        )

    def launch(self, order: dict[str, Any]) -> Launched:
        self._order = order
        return super().launch(order)

    def _ask(self, verb: str, command: list[str], name: str, trying: str, next_step: str) -> tuple[Any, ...]:
        self._send(verb, command, name)
        if (answer := self.receive()[0])[0] == "refused":
            raise LaunchError(f"{self._engine} could not {trying}: {harmless(answer[1])}", next_step)
        return answer

    def run_engine(self, command: list[str], name: str, trying: str, next_step: str) -> None:
        """The keeper runs it, so that the container of this name goes even if we are killed."""
        self._ask("run", command, name, trying, next_step)

    def boot(self, command: list[str], name: str) -> bool:
        """Returns whether we can see into the container's processes."""
        next_step = (
            "The game is not at fault. The engine must run on this machine, and be able to mount TMPDIR."
        )
        _, self.pid, watchable = self._ask("boot", command, name, "start a container", next_step)
        return bool(watchable)

    def close(self) -> int | None:
        left = super().close()
        return left if self._process.returncode == 0 else None
