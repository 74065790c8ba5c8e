"""Reads and edits `project.godot` as text, so that everything else in it stays as it was."""

import re
from pathlib import Path

from playtroupe.model.errors import InputError

PROJECT_FILE = "project.godot"
_STRING = r'"(?:[^"\\]|\\.)*"'
# Strings may run over several lines, and those lines may look like sections.
_ENTRY = re.compile(
    rf'^\[(?P<section>[\w/.-]+)\][ \t]*\r?$|^(?P<key>[\w/.-]+) ?= ?(?P<value>(?:{_STRING}|[^"\r\n])*)(?:\r?\n)?',
    re.MULTILINE | re.DOTALL,
)


class Settings:
    def __init__(self, text: str) -> None:
        self.text = text
        self._newline = "\r\n" if "\r\n" in text else "\n"

    @classmethod
    def of(cls, project: Path) -> "Settings":
        try:
            return cls((project / PROJECT_FILE).read_bytes().decode(errors="surrogateescape"))
        except OSError as error:
            raise InputError(
                f"{project / PROJECT_FILE} cannot be read: {error.strerror}.",
                f"Name the folder of a Godot project, the one that holds {PROJECT_FILE}.",
            ) from None

    def save(self, project: Path) -> None:
        draft = project / f"{PROJECT_FILE}.playtroupe"
        target = (project / PROJECT_FILE).resolve()
        draft.write_bytes(self.text.encode(errors="surrogateescape"))
        draft.chmod(target.stat().st_mode)
        draft.replace(target)

    def _entries(self, section: str) -> list[re.Match[str]]:
        """The section's header, then its entries."""
        current, found = "", []
        for match in _ENTRY.finditer(self.text):
            current = match["section"] or current
            if current == section:
                found.append(match)
        return found

    def get(self, section: str, key: str) -> str | None:
        """The value as it is written."""
        return next((m["value"] for m in reversed(self._entries(section)) if m["key"] == key), None)

    def strings(self, section: str, key: str) -> list[str]:
        """The quoted strings in a value."""
        return [text[1:-1] for text in re.findall(_STRING, self.get(section, key) or "", re.DOTALL)]

    def remove(self, section: str, key: str) -> None:
        for match in reversed(self._entries(section)):
            if match["key"] == key:
                self.text = self.text[: match.start()] + self.text[match.end() :]
        if len(left := self._entries(section)) == 1:
            before, after = self.text[: left[0].start()], self.text[left[0].end() :].lstrip("\r\n")
            self.text = before + after if after else before.removesuffix(self._newline)

    def put(self, section: str, key: str, value: str, *, first: bool = False) -> None:
        """A new key comes first in its section. With `first`, so does an old one."""
        if first and any(match["key"] not in (None, key) for match in self._entries(section)):
            self.remove(section, key)
        line, entries = f"{key}={value}{self._newline}", self._entries(section)
        if old := next((match for match in reversed(entries) if match["key"] == key), None):
            self.text = self.text[: old.start()] + line + self.text[old.end() :]
        elif len(entries) > 1:
            self.text = self.text[: entries[1].start()] + line + self.text[entries[1].start() :]
        else:
            self.text += f"{self._newline}[{section}]{self._newline * 2}{line}"
