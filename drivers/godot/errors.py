"""Reads the engine's errors from its stderr, which every Godot 4 writes alike, and says whose they are."""

import re
import signal
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from playtroupe.drivers.godot import addon
from playtroupe.drivers.godot.project import Project
from playtroupe.drivers.godot.survey import Survey
from playtroupe.drivers.instruments.gdscript.calls import call_at
from playtroupe.drivers.instruments.logging_helpers import helpers_among
from playtroupe.drivers.process.signals import signal_name
from playtroupe.model.errors import ToolFault
from playtroupe.model.observation import Complaint, Fault, Observation
from playtroupe.model.symptoms import Kind
from playtroupe.model.text import harmless

_HEAD = r"(?:USER )?(?:SCRIPT ERROR|SHADER ERROR|ERROR|WARNING): "
_ENTRY = re.compile(
    rf"^(?P<head>{_HEAD})(?P<message>.*(?:\n(?!{_HEAD}| +at: ).*){{0,40}})\n +at: (?P<at>.*)"
    r"(?P<frames>(?:\n +(?:\S+ backtrace .*|\[\d+\] .*))*)",
    re.MULTILINE,
)
_SITE = re.compile(r"\((res://.+:\d+)\)$", re.MULTILINE)
_FRAME = re.compile(r"^ +\[\d+\] (.+) \((res://.+):(\d+)\)$", re.MULTILINE)
_NATIVE_FRAME = re.compile(r"^\[\d+\] .*/([\w.-]+)\((\+0x[0-9a-f]+)\)", re.MULTILINE)
_CRASH = re.compile(r"^handle_crash: Program crashed with signal (\d+)", re.MULTILINE)
_OURS = f"res://{addon.FOLDER}/"
# The game's own lines call these, so an endless recursion may well end in them.
_CALLED_BY_THE_GAME = re.compile(rf"^.*{_OURS}driver/(?:probes|substitutes)\.gd.*", re.MULTILINE)
_NOT_LOADED = re.compile(
    r"Cannot open file|Failed loading|Failed to load|Resource file not found|No loader found|Error opening file"
    r"|non-existent resource|File not found|Can't load dependency|Unable to open file|Preload file"
)
_RESOURCE = re.compile(r"res://[^'\"()\n]*?\.\w+(?=['\"):]|\.?(?:\s|$))")
# The engine makes these calls for the game, so no line of a script need be under way.
_BAD_CALL = re.compile(r"Error calling (?:from signal|deferred method).*\.gd\)::")
_NO_DISPLAY = re.compile(r"not supported by this display server|servers/display|platform/\w+/", re.IGNORECASE)
_NO_RENDERER = re.compile(r"\((?:\./)?(?:servers/rendering/|drivers/(?:gles3|vulkan|alsa|pulseaudio))")
_NO_NETWORK = re.compile(
    r"net_socket|core/io/(?:ip|stream_peer|http_client)|modules/(?:enet|websocket|upnp|mbedtls)"
)
_TRY_RENDERED = "To test that, set render = true under [options]."
_MOST_COMPLAINTS, _MOST_USERS = 20, 3


class _Entry(NamedTuple):
    in_script: bool
    message: str
    at: str
    sites: list[str]
    trace: str


def _sites(trace: str) -> list[str]:
    return _SITE.findall(_CALLED_BY_THE_GAME.sub("", trace))


def _entries(text: str) -> Iterator[_Entry]:
    for found in {found[0]: found for found in _ENTRY.finditer(text)}.values():
        if "WARNING" not in found["head"]:
            sites = _sites(found["at"] + found["frames"])
            trace = "\n".join(harmless(line) for line in found[0].split("\n") if _OURS not in line)
            yield _Entry("SCRIPT" in found["head"], found["message"], found["at"], sites, trace)


def crash(text: str) -> Fault | None:
    """The engine catches the signal, prints where it was, and aborts."""
    if not (found := _CRASH.search(text)):
        return None
    backtrace = text[found.end() :]
    sites = _sites(backtrace)
    # Input is handled inside our call that sends it, so only there can the fault be the game's.
    if sites and sites[0].startswith(_OURS) and not sites[0].startswith(f"{_OURS}driver/inputs.gd"):
        raise _our_fault(sites[0], "the engine crashed")
    frames = [site for site in sites if not site.startswith(_OURS)]
    native = ["".join(frame) for frame in _NATIVE_FRAME.findall(backtrace.partition("libc.so")[2])]
    return Fault(signal_name(min(int(found[1]), signal.SIGSYS)), True, False, tuple((frames or native)[:12]))


def _our_fault(site: str, message: str) -> ToolFault:
    return ToolFault(
        f"Playtroupe's addon failed at {site}: {harmless(message[:300])}",
        "Please report this, with the engine's version.",
    )


def freeze(last_words: str) -> Complaint:
    """The site is the outermost function: the line and the inner calls change as the loop goes round."""
    frames = [frame for frame in _FRAME.findall(last_words) if not frame[1].startswith(_OURS)]
    site = f"{frames[-1][1]} in {frames[-1][0]}" if frames else ""
    trace = "\n".join(harmless(f"at {function} ({file}:{line})") for function, file, line in frames[:20])
    return Complaint(Kind.HANG, "The main loop freezes", harmless(site), trace)


class ErrorReader:
    """For one episode, since something that we failed to offer can be the cause of errors much later."""

    def __init__(self, project: Project, survey: Survey, headless: bool, offline: bool) -> None:
        self._project, self._survey, self._headless, self._offline = project, survey, headless, offline
        self._lasting_doubt = self._doubt = ""
        self._notes: list[str] = []
        self.loading = ""
        """The file that a cheat loads in this step, if any."""

    def _read(self, text: str) -> tuple[tuple[Complaint, ...], tuple[str, ...]]:
        """The complaints and the notes of one step."""
        self._doubt, self._notes = self._lasting_doubt, []
        complaints: dict[tuple[Kind, str], Complaint] = {}
        for entry in _entries(text):
            if complaint := self._complaint(entry):
                complaints.setdefault((complaint.kind, complaint.site), complaint)
        # A line that asks for a missing node and then uses it is one bug. The first error says why.
        for kind, site in list(complaints):
            if kind is Kind.EXCEPTION and (cause := complaints.pop((Kind.LOGGED_ERROR, site), None)):
                effect = complaints[kind, site]
                complaints[kind, site] = effect._replace(trace=f"{cause.trace}\n{effect.trace}")
        if self.loading:
            first = [each for each in complaints.values() if not each.fallback] or [*complaints.values()]
            users = self._project.users_of(self.loading)
            who = (
                f"{', '.join(users[:_MOST_USERS])} {'refer' if users[1:] else 'refers'}"
                if users
                else "Nothing refers"
            )
            told = (
                each._replace(trace=harmless(f"{who} to {self.loading}.") + f"\n{each.trace}")
                for each in first[:1]
            )
            return tuple(each._replace(fallback=False) for each in told), ()
        return tuple(complaints.values())[:_MOST_COMPLAINTS], tuple(dict.fromkeys(self._notes))

    def with_errors(self, seen: Observation, text: str) -> Observation:
        complaints, notes = self._read(text)
        seen = replace(seen, errors=complaints + seen.errors, notes=seen.notes + notes)
        if not (fault := crash(text) if seen.exit else None):
            return seen
        if not self._doubt:
            return replace(seen, fault=fault)
        # The engine's own colour picker, for one, crashes when it is given no pixels.
        suspicion = Complaint(Kind.CRASH, f"The engine crashes ({fault.signal})", doubt=self._doubt)
        if notes:
            return replace(
                seen,
                exit=None,
                errors=(),
                notes=(*notes[:-1], f"{notes[-1]} The engine crashed for lack of it."),
            )
        return replace(seen, exit=None, errors=(suspicion,))

    def _excuse(self, note: str, *, lasting: bool = False) -> None:
        self._notes.append(note)
        self._doubt = note
        if lasting:
            self._lasting_doubt = note

    def _complaint(self, entry: _Entry) -> Complaint | None:
        if entry.in_script and entry.sites and entry.sites[0].startswith(_OURS):
            raise _our_fault(entry.sites[0], entry.message)
        site = next((site for site in entry.sites if not site.startswith(_OURS)), self.loading)
        pushed = entry.at.startswith("push_error")
        if pushed or (entry.in_script and entry.message.startswith("Assertion failed")):
            site = self._caller(entry, "push_error" if pushed else "assert") or site
        if not pushed and _NOT_LOADED.search(entry.message) and (paths := _RESOURCE.findall(entry.message)):
            return self._unloaded(paths, site, entry)
        is_the_games = site or _BAD_CALL.match(entry.message)
        if not (entry.in_script or pushed) and (self._is_our_lack(entry, site) or not is_the_games):
            return None
        if entry.in_script and "Failed to compile depended scripts" in entry.message:
            return None
        kind = Kind.EXCEPTION if entry.in_script else Kind.LOGGED_ERROR
        title = entry.message.split("\n")[0][:300]
        return Complaint(kind, title, site, entry.trace, self._doubt or self._doubt_of(entry, site))

    def _caller(self, entry: _Entry, reporter: str) -> str:
        """The first line of the backtrace that is not in one of the game's logging helpers."""
        frames = _FRAME.findall(entry.trace)
        callees = [reporter, *(function for function, _, _ in frames)]
        calls = (
            call_at(self._project.texts.get(file.removeprefix("res://"), ""), function, int(line), callee)
            for (function, file, line), callee in zip(frames[:-1], callees, strict=False)
        )
        helpers = helpers_among(calls, is_assertion=reporter == "assert")
        return "{1}:{2}".format(*frames[helpers]) if helpers else ""

    def _doubt_of(self, entry: _Entry, site: str) -> str:
        file = site.rpartition(":")[0]
        if file in self._survey.gpu_files:
            return "This script uses a RenderingDevice, and the game was given none."
        if self._offline and file in self._survey.network_files:
            return "This script uses the network, and the game was given none."
        if not entry.in_script and "user://" in entry.message:
            return "Every episode starts with an empty user://, and the game may well cope with that."
        return ""

    def _is_our_lack(self, entry: _Entry, site: str) -> bool:
        where = f" at {site}" if site else ""
        if "texture_2d_get" in entry.at and self._headless:
            self._excuse(
                f"The game reads pixels{where}, and there are none headless. {_TRY_RENDERED}", lasting=True
            )
        elif "GDExtension" in entry.message or "dynamic library" in entry.message:
            self._excuse("A GDExtension of the project could not be loaded on this machine.", lasting=True)
        elif not site:
            return False
        elif _NO_DISPLAY.search(entry.message + entry.at):
            self._excuse(f"The game asks the desktop for something{where} that it was not given.")
        elif _NO_RENDERER.search(entry.at):
            self._excuse(f"The game asks the renderer for something{where} that this one lacks.")
        elif _NO_NETWORK.search(entry.at):
            self._excuse(f"The game could not use the network{where}.")
        else:
            return False
        return True

    def _unloaded(self, paths: list[str], site: str, entry: _Entry) -> Complaint | None:
        """One missing file sets off a row of errors, some of which name only the files that needed it."""
        for path in paths:
            name = path.removeprefix("res://")
            if name in self._project.texts:
                continue
            if name in self._project.files or name.startswith(".godot/"):
                self._excuse(f"{harmless(path)} is there, but could not be imported or loaded.", lasting=True)
                return None
            title = f"Missing resource {path}" + f", wanted at {site}" * bool(site)
            return Complaint(Kind.MISSING_ASSET, title, path, entry.trace, self._doubt)
        # The script's own parse error says more. A damaged scene has only this one.
        if paths[0].endswith(".gd") or not site:
            return None
        return Complaint(
            Kind.LOGGED_ERROR, entry.message[:300], site, entry.trace, self._doubt, fallback=True
        )
