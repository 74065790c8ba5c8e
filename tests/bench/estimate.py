"""The estimate against a scripted 100-action run, metered by the server on the real requests."""

import itertools
import os
import random
import tempfile

import playtroupe
from tests.model_server import KEY, ModelServer, act, call, finish

MOVES = {
    "demo:dungeon": ("key", "Up Down Left Right Up Down Left Right .".split()),
    "demo:comet": ("key", "Space Left Space Right".split()),
    "demo:manor": (
        "line",
        ["north", "south", "east", "west", "up", "down", "look", "take candle", "read diary"],
    ),
}
PERSONA = 'character = "A patient player."\nskills = ["onboarding"]\npatience = 1000\nlives = 100\n'
COMMENTARY = "Nothing new here, so I will try the next way on and see what it shows."


def player(game, most_a_turn):
    """Plays from 1 to `most_a_turn` actions a turn, and writes a note every fifth turn."""
    kind, moves = MOVES[game]
    chance, turns = random.Random(1), itertools.count(1)

    def answer(request):
        if request.role == "summary":
            judged = [{"criterion": n, "verdict": "not tested", "remark": COMMENTARY} for n in (1, 2, 3)]
            themes = [{"text": COMMENTARY, "impressions": [1, 2]}] * 3
            return call(
                "write_summary",
                answer=COMMENTARY * 5,
                criteria=judged,
                themes=themes,
                needs_humans=[COMMENTARY] * 3,
            )
        if "Play is over" in request.said:
            return finish(COMMENTARY, [COMMENTARY] * 2)
        if next(turns) % 5 == 0:
            return call("note", kind="friction", text=COMMENTARY)
        return act(*chance.choices(moves, k=chance.randint(1, most_a_turn)), kind=kind, commentary=COMMENTARY)

    return answer


def main():
    os.environ["ANTHROPIC_API_KEY"] = KEY
    print(
        "| Game | Actions a turn | First estimate | Metered | Error | Next estimate | Metered | Error | At most |"
    )
    for game, most_a_turn in itertools.product(MOVES, (4, 1)):
        with tempfile.TemporaryDirectory() as project:
            os.chdir(project)
            with open("patient.toml", "w") as file:  # noqa: PTH123
                file.write(PERSONA)
            row = [game, "1" if most_a_turn == 1 else f"1 to {most_a_turn}"]
            for seed in (1, 2):
                with ModelServer(player(game, most_a_turn)) as server:
                    settings = {"personas": ["patient.toml"], "base_url": server.url}
                    price = playtroupe.estimate(game, **settings)
                    playtroupe.playtest(
                        game, actions=0, seed=seed, proof_seconds=0, confirm=lambda _: True, **settings
                    )
                error = price.expected_usd / server.billed_usd - 1
                row += [f"${price.expected_usd:.4f}", f"${server.billed_usd:.4f}", f"{error:+.0%}"]
            print("|", " | ".join(row), f"| ${price.max_usd:.3f} |", flush=True)


if __name__ == "__main__":
    main()
