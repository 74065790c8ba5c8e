"""A game's test plan as a file: where it is, and how it is changed."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from playtroupe.model.errors import InputError
from playtroupe.model.game import Game
from playtroupe.model.plan import PlanFile
from playtroupe.project.games import demo_plan, demo_plan_name, read_plan
from playtroupe.project.plan_edits import NEW_PLAN, PlanText
from playtroupe.store.artifacts import inside, locked, write_atomically


def plan_path(game: Game) -> Path:
    if not game.config.plan:
        raise InputError('The config says plan = "", so this game has no test plan.', "Take that line out.")
    return inside(game.project, demo_plan_name(game.demo) if game.demo else game.config.plan)


def with_plan(game: Game, file: PlanFile | None) -> Game:
    return replace(game, config=game.config.model_copy(), plan_file=file)


def with_current_plan(game: Game) -> Game:
    """The file may have been edited since the game was loaded."""
    if game.demo:
        return with_plan(game, demo_plan(game.demo, game.project))
    return with_plan(game, read_plan(game.project, game.config.plan))


@contextmanager
def editing(game: Game, own: Collection[str] = ()) -> Iterator[PlanText]:
    """Reads the file afresh, and writes it only if all of the edits succeed."""
    path = plan_path(game)
    name = str(path.relative_to(game.project))
    with locked(game.project):
        before = with_current_plan(game).plan_file if game.demo or path.exists() else None
        text = PlanText(before._replace(name=name) if before else PlanFile(name, NEW_PLAN), own)
        yield text
        if not before or text.file.text != before.text:
            try:
                write_atomically(path.resolve(), text.file.text)
            except OSError as error:
                raise InputError(
                    f"{path} cannot be written: {error.strerror}.", "Mend that, and try again."
                ) from None
