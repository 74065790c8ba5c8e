import pytest

from playtroupe.search.atlas import caption


@pytest.mark.parametrize(
    ("scene", "text", "expected"),
    [
        ("res://ui/menu.tscn", "Score · Score · Play", "menu.tscn · Score · Play"),
        ("", "", "no text"),
        ("", "a" * 70 + " · overlong words", "a" * 70 + "…"),
        ("", "字" * 90, "字" * 79 + "…"),
    ],
)
def test_a_caption_says_each_line_once_and_ends_between_words(scene, text, expected):
    assert caption(scene, text) == expected
