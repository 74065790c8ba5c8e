"""The rules, advanced one frame at a time."""

from random import Random

WIDTH, HEIGHT = 58, 19
SHIP_ROW = HEIGHT - 1
COMETS_TO_WIN = 30
FRAMES_PER_COMET = 12
FRAMES_PER_UPGRADE = 90
RELOAD_FRAMES = 3
BARRELS = [(0,), (-1, 1), (-2, 0, 2)]


class Body:
    def __init__(self, x: int, y: float, speed: float) -> None:
        self.x = x
        self.y = y
        self.speed = speed

    @property
    def row(self) -> int:
        return int(self.y)


class Sky:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.frame = 0
        self.ship = WIDTH // 2
        self.shields = 3
        self.colony = 20
        self.gun = 0
        self.loaded_at = 0
        self.fired = 0
        self.destroyed = 0
        self.comets: list[Body] = []
        self.shots: list[Body] = []
        self.upgrades: list[Body] = []
        self.blasts: list[tuple[Body, int]] = []
        self.stars = [(rng.randrange(WIDTH), rng.randrange(HEIGHT - 1)) for _ in range(24)]

    @property
    def won(self) -> bool:
        return self.destroyed >= COMETS_TO_WIN

    @property
    def over(self) -> bool:
        return self.won or self.shields <= 0 or self.colony <= 0

    @property
    def accuracy(self) -> int:
        return 100 * self.destroyed // self.fired

    def steer(self, direction: int) -> None:
        self.ship = max(2, min(WIDTH - 3, self.ship + 2 * direction))

    def fire(self) -> None:
        if self.frame < self.loaded_at:
            return
        self.loaded_at = self.frame + RELOAD_FRAMES
        for offset in BARRELS[self.gun]:
            self.shots.append(Body(self.ship + offset, SHIP_ROW - 1, -1))
            self.fired += 1

    def advance(self) -> None:
        self.frame += 1
        if self.frame % FRAMES_PER_COMET == 1:
            self.comets.append(Body(self.rng.randint(2, WIDTH - 3), 0, self.rng.uniform(0.12, 0.28)))
        if self.frame % FRAMES_PER_UPGRADE == 30:
            self.upgrades.append(Body(self.rng.randint(WIDTH // 4, 3 * WIDTH // 4), 0, 0.3))
        for body in self.comets + self.shots + self.upgrades:
            body.y += body.speed
        self.shots = [shot for shot in self.shots if shot.y >= 0]
        self.blasts = [(body, until) for body, until in self.blasts if until > self.frame]
        for comet in list(self.comets):
            self._collide(comet)
        for upgrade in list(self.upgrades):
            if upgrade.row >= SHIP_ROW:
                self.upgrades.remove(upgrade)
                if abs(upgrade.x - self.ship) <= 3:
                    self.gun += 1

    def _collide(self, comet: Body) -> None:
        hits = [shot for shot in self.shots if abs(shot.x - comet.x) <= 1 and abs(shot.y - comet.y) <= 1]
        if hits:
            self.shots.remove(hits[0])
            self.destroyed += 1
        elif comet.row < SHIP_ROW:
            return
        elif abs(comet.x - self.ship) <= 2:
            self.shields = max(0, self.shields - 1)
        else:
            self.colony = max(0, self.colony - 1)
        self.comets.remove(comet)
        self.blasts.append((comet, self.frame + 4))
