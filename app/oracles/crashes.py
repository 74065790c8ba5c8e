"""Death by signal, whether the game died of it or caught it and left."""

import re
from collections import Counter

from playtroupe.model.observation import Fault, Observation
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.model.text import last_lines
from playtroupe.oracles.masking import as_title, without_values
from playtroupe.oracles.tracebacks import culprit, python_frames

# Games send these to themselves as a way of quitting.
_QUITS = frozenset({"SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"})
_NAMES = {
    "SIGSEGV": ("Segmentation fault", r"segmentation (?:fault|violation)|segfault|sigsegv|signal:? \(?11\b"),
    "SIGBUS": ("Bus error", r"bus error|sigbus"),
    "SIGFPE": ("Arithmetic fault", r"floating.point exception|sigfpe|signal:? \(?8\b"),
    "SIGILL": ("Illegal instruction", r"illegal instruction|sigill\b"),
    "SIGABRT": ("Aborted", r"aborted \(core dumped\)|sigabrt|signal:? \(?6\b"),
}
# A report names the signal and little else. A sentence around the name makes it a story.
_REPORT_WORDS = (
    r"(?>[\w./-]+:|\W|\d|\b(?:line|caught|received|got|fatal|error|python|program|process|exiting"
    r"|terminated|killed|by|on|with|signal|core|dumped|sig[a-z]{3,4}|segmentation|fault)\b)"
)
_PRINTED = {
    name: re.compile(rf"(?:{_REPORT_WORDS})*?(?:{pattern})(?:(?:{_REPORT_WORDS})*+$|  +\S)", re.I)
    for name, (_, pattern) in _NAMES.items()
}
_LAST_WORDS = re.compile(
    r"\*\*\* .+ \*\*\*.*|\S*: .*Assertion .* failed.*|(?:free|malloc|realloc|munmap_chunk)\(\): .*|double free.*"
    r"|corrupted (?:size|double).*|what\(\): .*|.*has overflowed its stack.*"
)
_GAVE_UP = re.compile(
    r"^\W*(?:[\w.-]+: )?((?:(?<=: )panic:|(?:internal error|assertion failed)(?:$|[:.!,]| in | at )).*)",
    re.I | re.M,
)
_SYSTEM_LIBRARY = re.compile(
    r"(?:lib(?:c|m|pthread|gcc_s|stdc\+\+|n?cursesw?|tinfo|playtroupe)[.-]|ld-|linux-vdso)"
)
_INTERPRETER = re.compile(r"(?:lib)?(?:(?:ba|da|z)?sh|node|perl|ruby|lua|python|php)[\d.]*(?:\.so[\d.]*)?\+")
# Games open these for their help and notes. A crash in one is not the game's.
_SYSTEM_TOOL = re.compile(r"(?:pager|less|more|most|man|editor|nano|vim?)\+")
_REPEATS_IN_RECURSION = 6


def _site(fault: Fault | None, output: str) -> str:
    """Two frames, since unrelated bugs may end in one helper."""
    if (start := output.find("Fatal Python error")) >= 0:
        frames = python_frames(output[max(start, output.find("Current thread", start)) :])
        if own := culprit(frames):
            return " < ".join(
                f"{f.file.rpartition('/')[2]}:{f.line}" for f in frames[frames.index(own) :][:2]
            )
    places = [place for place in fault.frames if not _SYSTEM_LIBRARY.match(place)] if fault else []
    if not places or _INTERPRETER.match(places[0]):
        return ""
    if cycle := [place for place, count in Counter(places).items() if count >= _REPEATS_IN_RECURSION]:
        return min(cycle)
    return " < ".join(places[:2])


def _symptom(name: str, seen: Observation, said: str = "") -> Symptom:
    ending = last_lines(seen.output, 12)
    if own_words := _LAST_WORDS.search(ending[-2000:]):
        said = own_words[0]
    title = f"{_NAMES[name][0]} ({name})" if name in _NAMES else f"Killed by {name}"
    trace = "\n".join(
        [ending[-2000:], *(f"  at {place}" for place in (seen.fault.frames if seen.fault else ()))]
    )
    site = _site(seen.fault, seen.output)
    return Symptom(
        Kind.CRASH, as_title(f"{title}: {said}" if said else title), name, site, trace=trace.strip()
    )


def crash(seen: Observation) -> Symptom | None:
    fault, ended = seen.fault, seen.exit
    if fault and any(_SYSTEM_TOOL.match(place) for place in fault.frames):
        return None
    if fault and fault.fatal:
        return _symptom(fault.signal, seen)
    if ended is None:
        return None
    if fault:
        return _symptom(fault.signal, seen, last_lines(seen.output, 1))
    if ended.signal:
        return None if ended.signal in _QUITS else _symptom(ended.signal, seen)
    if not ended.code:
        return None
    for line in last_lines(seen.output, 3).splitlines():
        for name, pattern in _PRINTED.items():
            if pattern.match(line[:200]):
                return _symptom(name, seen, line)
    if gave_up := _GAVE_UP.search(last_lines(seen.output, 3)):
        return Symptom(
            Kind.CRASH, as_title(gave_up[1]), without_values(gave_up[1]), trace=last_lines(seen.output, 12)
        )
    return None
