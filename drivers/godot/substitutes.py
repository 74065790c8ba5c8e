"""Points the calls that would defeat the seed and the clock at the addon's stand-ins. Lines keep their numbers."""

import re
from collections.abc import Mapping

from playtroupe.drivers.godot import addon
from playtroupe.drivers.godot.survey import COMMENT_OR_STRING, EMBEDDED

# In single quotes, which a script that is built into a scene can hold as they are.
_OURS = f"preload('res://{addon.FOLDER}/driver/substitutes.gd')"
_CALLS = {
    r"(?<![\w.])randomize\(\)": f"{_OURS}.reseed()",
    r"\.randomize\(\)": f".set_seed({_OURS}.next_seed())",
    r"\bRandomNumberGenerator\.new\(\)": f"{_OURS}.generator()",
    r"\bTime\.get_ticks_msec\(\)": f"{_OURS}.milliseconds()",
    r"\bTime\.get_ticks_usec\(\)": f"{_OURS}.microseconds()",
    r"\bTime\.get_unix_time_from_system\(\)": f"{_OURS}.date()",
    r"(?<![\w.])Thread\.new\(\)": f"{_OURS}.thread()",
    r"\bResourceLoader\.load_threaded_request\(": f"{_OURS}.request_load(",
    r"(?<![\w.])Input(?=\.(?:[gs]et_)?mouse_mode\b)": f"{_OURS}.mouse()",
}
_OWN_RANDOMIZE = re.compile(r"\bfunc +randomize\(")


def substituted(texts: Mapping[str, str]) -> dict[str, str]:
    own_randomize = any(map(_OWN_RANDOMIZE.search, texts.values()))
    calls = [each for each in _CALLS.items() if not (own_randomize and "randomize" in each[0])]
    pattern = re.compile("|".join([*(f"({call})" for call, _ in calls), COMMENT_OR_STRING.pattern]))

    def script(code: str) -> str:
        return pattern.sub(lambda found: calls[found.lastindex - 1][1] if found.lastindex else found[0], code)

    def built_in(found: re.Match[str]) -> str:
        code = re.sub(r'\\(["\\])', r"\1", found[1])
        changed = script(code)
        return (
            found[0] if changed == code else 'script/source = "' + re.sub(r'["\\]', r"\\\g<0>", changed) + '"'
        )

    return {
        name: script(text) if name.endswith(".gd") else EMBEDDED.sub(built_in, text)
        for name, text in texts.items()
    }
