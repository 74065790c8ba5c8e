"""100 runs, each killed at a random moment. Every fifth starts in a new project."""

import random
import sys
import tempfile
from pathlib import Path

from tests.kills import after, kill_a_run
from tests.support import Project

if __name__ == "__main__":
    count, chance, announced = int(sys.argv[1]) if sys.argv[1:] else 100, random.Random(1), 0
    with tempfile.TemporaryDirectory() as folder:
        (scratch := Path(folder, "tmp")).mkdir()
        for number in range(count):
            project = Project(Path(folder, str(number // 5)))
            announced += len(kill_a_run(project, scratch, number, after(chance.uniform(0, 5))))
    print(
        f"{count} kills: every store opened, all {announced} announced findings were in it, and nothing was left."
    )
