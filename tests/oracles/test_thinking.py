import pytest

from playtroupe.oracles.thinking import Thoughts


@pytest.mark.parametrize(
    ("answered", "stuck_on", "explained"),
    [
        (["h0"], "k0", True),
        (["think"], "think", True),
        (["a", "b", "c"], "d", True),
        (["t"], "h", False),
        (["h0", "j0", "k0"], "undo", False),
        ([], "h0", False),
    ],
)
def test_a_stall_is_put_down_to_thinking_only_after_like_moves_were_answered(answered, stuck_on, explained):
    thoughts = Thoughts()
    for trigger in answered:
        thoughts.note(trigger, 3)
    assert thoughts.explain(stuck_on) is explained
    assert thoughts.patience(8) == (15 if answered else 8)
