"""An episode with its oracles, and a record of what was done to it."""

from enum import Enum
from types import TracebackType
from typing import Self

from playtroupe.drivers.contract import FULL_PATIENCE, Driver, Patience, SeesInside
from playtroupe.model.actions import Action
from playtroupe.model.config import Launch
from playtroupe.model.game import Setup
from playtroupe.model.observation import Observation
from playtroupe.model.symptoms import Symptom
from playtroupe.oracles.judge import Judge


class Inside(Enum):
    """How much of the game's inside an episode shows, where its driver can show any."""

    NOTHING, SIGNALS, FAILURES = range(3)


class Session:
    def __init__(
        self,
        driver: Driver,
        launch: Launch,
        setup: Setup,
        patience: Patience = FULL_PATIENCE,
        inside: Inside = Inside.NOTHING,
    ) -> None:
        self.setup = setup
        if inside is not Inside.NOTHING and isinstance(driver, SeesInside):
            self.episode = driver.start_with_instruments(setup, patience, inside is Inside.FAILURES)
        else:
            self.episode = driver.start(setup, patience)
        self.actions: list[Action] = []
        self._judge = Judge(launch)
        self.latest = self.episode.observe()
        self.symptom = self._judge.examine(None, self.latest)
        """What the latest step showed."""

    @property
    def symptoms(self) -> list[Symptom]:
        """All that the latest step showed."""
        return self._judge.symptoms

    def again(self, expected: Symptom, same_build: bool) -> Symptom | None:
        return self._judge.again(expected, same_build)

    @property
    def probe(self) -> Action | None:
        """The action that an oracle needs next."""
        return self._judge.probe

    @property
    def checked_invariants(self) -> set[str]:
        return self._judge.step.checked_rules

    def act(self, action: Action) -> Observation:
        self.actions.append(action)
        self.latest = self.episode.act(action)
        self.symptom = self._judge.examine(action, self.latest)
        return self.latest

    def close(self) -> None:
        self.episode.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()
