"""How much time a step gets, and when it is over: on the real clock, and on ours."""

import ctypes
import os
import signal
import time
from contextlib import suppress
from typing import NamedTuple

from playtroupe.drivers.process import syscalls
from playtroupe.drivers.process.preload.shared_page import (
    ALARM,
    INPUT,
    MOST_THREADS_TO_SKIP,
    NEVER,
    SECOND,
    WAKE_SIGNAL,
    SharedPage,
    Timer,
)
from playtroupe.drivers.terminal.rest import WALL_SECONDS_PER_PATIENT_SECOND, RestWaiter, Stopped
from playtroupe.drivers.terminal.watch import Rest
from playtroupe.model.observation import Activity

ESCAPE_SECONDS = 1.1  # curses waits a second to tell Escape from the start of a sequence.
ANIMATION_SECONDS = 2
SILENT_SLEEP_PER_HANG_SECOND = 4
LONGEST_CUTSCENE_SECONDS = 600
# Skipping a sleep costs next to nothing, so a pause is played out unless it is this long or has this many parts.
LONGEST_PAUSE_SECONDS, MOST_SLEEPS_IN_A_PAUSE = 3600, 10_000
# Output is only forgiven while the game is at rest. So many frames in full colour may be several times the limit.
_SLEEPS_SKIPPED_AT_ONCE, _FLOODS_WHILE_SKIPPING = 100, 8
DEADLOCK_SECONDS = 0.5
CLOCK_HELD_WHILE_BUSY_SECONDS = 1.5

_libc = ctypes.CDLL(None)


class Step(NamedTuple):
    seconds: float
    """The time that the game is given."""
    exact: bool = False
    """It gets that time and no more, as long as it has taken its input."""
    escape: bool = False
    first: bool = False


class RealTime:
    def __init__(self, waiter: RestWaiter) -> None:
        self._waiter = waiter

    def timer_ms(self) -> int | None:
        return None

    def run(self, step: Step) -> None:
        waiter, terminal = self._waiter, self._waiter.terminal
        began = time.monotonic()

        def undrawn() -> bool:
            return step.first and not terminal.screen.text()

        def time_is_up() -> bool:
            return (
                step.exact
                and not waiter.unread
                and time.monotonic() - began >= step.seconds
                and not undrawn()
            )

        processor_when_drawn: float | None = None

        def has_run_long_enough() -> bool:
            """A start counts the game's own processor time, or a busy machine would cut its loading short."""
            nonlocal processor_when_drawn
            if not (step.first and step.exact) or undrawn():
                return time_is_up()
            used = waiter.watch.processor_seconds()
            if processor_when_drawn is None:
                processor_when_drawn = used
            overdue = time.monotonic() - began >= waiter.patience / 2
            return time_is_up() and (used - processor_when_drawn >= step.seconds or overdue)

        while rest := waiter.wait(has_run_long_enough):
            now = time.monotonic()
            attentive = (rest.listening or bool(rest.polling)) and not waiter.unread
            if attentive:
                waiter.forgive_output()
            deciding = step.escape and not terminal.output and now - began < ESCAPE_SECONDS
            answered = attentive and not step.exact and (not rest.napping or now - began >= step.seconds)
            if (answered or time_is_up()) and not (rest.timed and (deciding or undrawn())):
                return
            if step.exact and not waiter.unread and not undrawn():
                waiter.forgive_time()
            silent = now - max(waiter.began, terminal.last_output_at)
            if (
                silent >= waiter.patience
                or now - waiter.began >= waiter.patience * WALL_SECONDS_PER_PATIENT_SECOND
            ):
                if attentive:
                    return
                raise Stopped(Activity.SLEEPING if rest.timed else Activity.BLOCKED)
            waiter.pause(0.001)


class VirtualTime:
    """Jumps from each of the game's deadlines to the next, whenever all of its threads are at rest."""

    def __init__(self, waiter: RestWaiter, page: SharedPage, hang_seconds: float) -> None:
        self._waiter, self._page = waiter, page
        self._longest_silence = int(hang_seconds * SILENT_SLEEP_PER_HANG_SECOND * SECOND)
        self._next: Timer | None = None
        self._fired: Timer | None = None
        self.animating = False
        self._gave_up = False
        self._held_until, self._busy_clock = 0.0, 0

    def timer_ms(self) -> int | None:
        return None if self._next is None else max(1, -((self._page.now - self._next.deadline) // 10**6))

    def run(self, step: Step) -> None:
        waiter, page, terminal = self._waiter, self._page, self._waiter.terminal
        began = printed_at = attended_at = page.now
        grant, printed = int(step.seconds * SECOND), terminal.printed_bytes
        hold = waiter.patience / 2 if step.first else CLOCK_HELD_WHILE_BUSY_SECONDS
        idle_since, sleeps, skips_until = None, 0, 0
        while True:
            self._held_until, self._busy_clock = time.monotonic() + hold, page.now
            try:
                rest = waiter.wait(self._let_time_run)
            finally:
                if skips_until:
                    sleeps += page.end_skipping(_SLEEPS_SKIPPED_AT_ONCE, skips_until)
                    skips_until = 0
            assert rest is not None
            if terminal.printed_bytes != printed:
                printed, printed_at = terminal.printed_bytes, page.now
            listening = self._read_timers(rest)
            attentive = listening and not waiter.unread
            if attentive:
                attended_at, sleeps = page.now, 0
                waiter.forgive_output()
            timer = self._next
            due = timer.deadline if timer else NEVER
            undrawn = step.first and not terminal.screen.text()
            if timer and due <= began + grant:
                if attentive or step.exact:
                    waiter.forgive_time()
            elif attentive or (step.exact and not waiter.unread and not undrawn):
                if not (timer and self._goes_on(step, due - began, due - printed_at, undrawn)):
                    if not rest.napping or time.monotonic() - waiter.began >= step.seconds:
                        break
                    waiter.pause(0.001)
                    continue
            elif timer:
                too_slow = time.monotonic() - waiter.began > waiter.patience * WALL_SECONDS_PER_PATIENT_SECOND
                sleeps += 1
                if too_slow or self._never_wakes(sleeps, due - printed_at, due - attended_at):
                    self._gave_up = True
                    raise Stopped(Activity.SLEEPING)
            else:
                idle_since = idle_since or time.monotonic()
                wakes_itself = rest.timed or page.has_real_timers
                if time.monotonic() - idle_since >= (waiter.patience if wakes_itself else DEADLOCK_SECONDS):
                    raise Stopped(Activity.SLEEPING if rest.timed else Activity.BLOCKED)
                waiter.pause(0.002)
                continue
            idle_since = None
            if (step.exact or not listening) and not self._gave_up and self._may_skip(step):
                skips_until = began + grant if step.exact else attended_at + LONGEST_PAUSE_SECONDS * SECOND
                page.let_skip(_SLEEPS_SKIPPED_AT_ONCE, skips_until, step.exact, waiter.watch.threads())
                if attentive:
                    waiter.forgive_output(_FLOODS_WHILE_SKIPPING)
            self._fire(timer)
        self._gave_up = False
        page.advance_to(began + grant)

    def _may_skip(self, step: Step) -> bool:
        """Among several threads, whether one may skip is a race. Only a step of fixed length ends alike either way."""
        threads = self._waiter.watch.threads()
        if len(threads) == 1:
            return True
        if not step.exact or self._waiter.unread or len(threads) > MOST_THREADS_TO_SKIP:
            return False
        return len({pid for pid, _ in threads.values()}) == 1

    def _never_wakes(self, sleeps: int, silent: int, deaf: int) -> bool:
        """Whether a game that has been silent, and deaf to input, for so long is taken to have hung."""
        if self._gave_up:  # It has slept through one step, and gets only a moment more to take the next key.
            return deaf > SECOND
        if deaf > LONGEST_PAUSE_SECONDS * SECOND:
            return True
        overdue = silent > self._longest_silence or deaf > LONGEST_CUTSCENE_SECONDS * SECOND
        return overdue and sleeps > MOST_SLEEPS_IN_A_PAUSE

    def _goes_on(self, step: Step, since_start: int, since_output: int, undrawn: bool) -> bool:
        """Whether the next timer is still part of the answer to this step, though the game is listening."""
        if undrawn:
            return since_start <= self._longest_silence
        if step.escape and not self._waiter.terminal.output:
            return since_start <= ESCAPE_SECONDS * SECOND
        if step.exact:
            return False
        drawing = since_output <= step.seconds * SECOND
        # Drawing that outlasts one animation is the game running by itself: it gets plain steps from then on.
        self.animating = drawing and (self.animating or since_start > ANIMATION_SECONDS * SECOND)
        return drawing and not self.animating

    def _read_timers(self, rest: Rest) -> bool:
        """Finds the next timer, and returns whether the game is waiting for input."""
        self._page.refresh()
        timers = self._page.timers()
        self._next = timers[0] if timers and timers[0].deadline != NEVER else None
        if rest.listening:
            return True
        deaf = {timer.owner for timer in timers if timer.kind not in (INPUT, ALARM)}
        return bool(rest.polling - deaf)

    def _fire(self, timer: Timer) -> None:
        page, owner = self._page, self._waiter.watch.threads().get(timer.owner)
        if owner is None or timer == self._fired:
            page.release(timer)
            return
        self._fired = timer
        page.advance_to(timer.deadline)
        if timer.kind == ALARM:
            page.rearm(timer)
            with suppress(ProcessLookupError):
                os.kill(owner[0], signal.SIGALRM)
        else:
            _libc.syscall(syscalls.TGKILL, *owner, WAKE_SIGNAL)

    def _let_time_run(self) -> bool:
        """A game that thinks until its clock or its alarm says stop would otherwise think for ever."""
        if (overdue := time.monotonic() - self._held_until) > 0:
            page = self._page
            page.refresh()
            now = self._busy_clock + int((CLOCK_HELD_WHILE_BUSY_SECONDS + overdue) * SECOND)
            page.advance_to(now)
            for timer in page.timers():
                if timer.deadline <= now and timer != self._fired:
                    self._fire(timer)
        return False
