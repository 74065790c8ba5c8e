"""Kalah against an opponent who moves at random. Pits 0 to 5 and store 6 are the player's."""

from random import Random

OURS, THEIRS = 6, 13
NAMES = "ABCDEF"


class Kalah:
    def __init__(self, seed: int) -> None:
        self.rng = Random(seed)
        self.pits = [4] * 6 + [0] + [4] * 6 + [0]
        self.past: list[list[int]] = []
        self.undos = 2
        self.news = "Sow the seeds of one of your pits."

    @property
    def over(self) -> bool:
        return not any(self.pits[:OURS]) or not any(self.pits[OURS + 1 : THEIRS])

    def legal_moves(self) -> list[str]:
        moves = [f"sow {NAMES[pit]}" for pit in range(OURS) if self.pits[pit]]
        return moves + ["undo"] * (self.undos > 0 and self.pits[OURS] > 0)

    def play(self, move: str) -> None:
        if move == "undo":
            self.pits, self.undos, self.news = self.past.pop(), self.undos - 1, "You take that back."
            return
        self.past = [self.pits.copy()]
        again = self._sow(NAMES.index(move[-1]), OURS)
        self.news = "The last seed lands in your store: go again." if again else "Your opponent has moved."
        while not again and not self.over:
            again = not self._sow(
                self.rng.choice([n for n in range(OURS + 1, THEIRS) if self.pits[n]]), THEIRS
            )
        if self.over:
            self.news = (
                "You win!" if sum(self.pits[: OURS + 1]) > sum(self.pits[OURS + 1 :]) else "Game over."
            )

    def _sow(self, pit: int, store: int) -> bool:
        """Returns whether the last seed landed in the mover's store."""
        seeds, self.pits[pit] = self.pits[pit], 0
        for _ in range(seeds):
            pit = (pit + 1) % len(self.pits)
            if pit != OURS + THEIRS - store:
                self.pits[pit] += 1
        if store - OURS <= pit < store and self.pits[pit] == 1 and self.pits[12 - pit]:
            self.pits[store] += 1 + self.pits[12 - pit]
            self.pits[pit] = self.pits[12 - pit] = 0
        return pit == store

    def picture(self) -> str:
        rows = (self.pits[THEIRS - 1 : OURS : -1], self.pits[:OURS], NAMES)
        board = ["".join(f"{cell:>4}" for cell in row) for row in rows]
        return "\n".join(
            [f"You: {self.pits[OURS]}   Opponent: {self.pits[THEIRS]}", "", *board, "", self.news]
        )
