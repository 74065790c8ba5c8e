"""Copy to your tests folder: one test for each kept finding and route."""

from pathlib import Path

import pytest

import playtroupe

KEPT = sorted((Path(__file__).parents[1] / "playtroupe-kept").glob("*.json"))


@pytest.mark.parametrize("path", KEPT, ids=lambda path: path.stem)
def test_kept(path):
    (check,) = playtroupe.check(path)
    assert check.passed, f"{check.standing}: {check.title}. {check.detail}"
