"""Splits terminal output into text and whole control sequences, as DEC's state machine does.

pyte's own parser prints the tail of any sequence that it does not know, so it is not used.
"""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

_LONGEST_SEQUENCE = 4096
_INSIDE = r"\x00-\x17\x19\x1c-\x1f\x7f-\U0010ffff"
_TOKEN = re.compile(
    rf"""(?P<text>[^\x00-\x1f\x7f-\x9f]+)
    |\x1b[{_INSIDE}]*(?:
        \[(?P<parameters>[ -?{_INSIDE}]*)(?P<command>[@-~])?
        |(?P<osc>\][^\x07\x18\x1a\x1b]*)(?P<bell>\x07)?
        |(?P<string>[PX^_][^\x18\x1a\x1b]*)
        |(?P<escape>[ -/{_INSIDE}]*)(?P<final>[0-~])?
    )
    |(?P<control>.)""",
    re.VERBOSE | re.DOTALL,
)
_STRAY = re.compile(f"[{_INSIDE}]")


class Token(NamedTuple):
    kind: str
    """text, control, escape, csi or osc"""
    body: str
    final: str = ""


class Tokenizer:
    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unfinished = ""

    def tokens(self, output: bytes) -> Iterator[Token]:
        data, self._unfinished = self._unfinished + self._decoder.decode(output), ""
        for match in _TOKEN.finditer(data):
            if match["text"]:
                yield Token("text", match["text"])
            elif match["control"]:
                yield Token("control", match["control"])
            elif match.end() == len(data) and not (match["command"] or match["final"] or match["bell"]):
                self._unfinished = match[0][:_LONGEST_SEQUENCE]
            elif match["osc"]:
                yield Token("osc", match["osc"][1:], match["bell"] or "\x1b\\")
            elif not match["string"]:
                # A control character inside a sequence takes effect at once.
                yield from (Token("control", stray) for stray in _STRAY.findall(match[0]) if stray < " ")
                if match["command"]:
                    yield Token("csi", _STRAY.sub("", match["parameters"]), match["command"])
                elif match["final"]:
                    yield Token("escape", _STRAY.sub("", match["escape"]), match["final"])
