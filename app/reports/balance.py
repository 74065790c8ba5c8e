"""A simulation's figures as tables. The terminal, the TUI, the reports and the CSV file all show these."""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from playtroupe.model.results.balance import (
    CASUAL,
    DIED,
    EVERY_PLAY,
    SKILLED,
    WON,
    Balance,
    BoundResult,
    Change,
    Curve,
    Figure,
    Group,
    Share,
)
from playtroupe.model.text import counted, harmless

MAP_LEGEND = "Lighter squares were visited more often. Red marks where plays died."
_BAR_COLUMNS, _LONGEST_LABEL = 20, 44
_PLAYERS = {CASUAL: "picks among the moves on offer by chance", SKILLED: "has learned from {} of practice"}
_TONES = {"always wins": "good", "best": "good", "never pays": "bad", "outside": "bad", "inside": "good"}


class Row(NamedTuple):
    label: str
    figure: Figure | None
    remark: str = ""
    tone: str = ""
    """`good`, `bad` or nothing. It never says more than the remark does."""


class Table(NamedTuple):
    title: str
    rows: Sequence[Row]
    about: str = ""
    has_one_scale: bool = True
    """Otherwise only its shares can be drawn as bars."""

    def bar(self, figure: Figure | None) -> tuple[float, float, float] | None:
        """Where the interval's ends and the mean lie, from 0 to 1."""
        if not figure or not (self.has_one_scale or figure.is_share):
            return None
        drawn = [row.figure for row in self.rows if row.figure and self.has_one_scale]
        ends = [0.0, *(end for each in (*drawn, figure) for end in _interval(each))]
        least, most = (0.0, 1.0) if figure.is_share else (min(ends), max(ends))
        low, mean, high = ((each - least) / (most - least or 1) for each in _interval(figure))
        return low, mean, high


def _interval(figure: Figure) -> tuple[float, float, float]:
    if figure.low is None or figure.high is None:
        return figure.mean, figure.mean, figure.mean
    return figure.low, figure.mean, figure.high


def number(value: float, is_share: bool = False) -> str:
    if is_share:
        return f"{value:.1%}".replace(".0%", "%") if value in (0, 1) else f"{value:.1%}"
    if abs(value) >= 1e12:
        return f"{value:.3g}"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def interval(figure: Figure) -> str:
    if figure.low is None or figure.high is None:
        return "no interval"
    return f"{number(figure.low, figure.is_share)} to {number(figure.high, figure.is_share)}"


def who_played(balance: Balance) -> str:
    how = _PLAYERS.get(balance.player, "is the test plan's").format(counted(balance.practice, "play"))
    return f"{counted(balance.plays, 'play')} by the {balance.player} player, a bot that {how}"


def _counted_apart(group: Group) -> list[str]:
    counts = {"cut short": group.cut_short, "crashed": group.crashed}
    return [f"{count:,} {what}" for what, count in counts.items() if count]


def headline(balance: Balance) -> str:
    values, apart = balance.overall.values, _counted_apart(balance.overall)
    rates = [f"{values[name].mean:.0%} {name}" for name in (WON, DIED) if name in values]
    if apart and rates:
        rates[0] = f"of the rest {rates[0]}"
    parts = [counted(balance.plays, f"{balance.player} play"), *apart, *rates]
    if balance.against:
        parts.append(f"{counted(sum(each.moved for each in balance.changes), 'figure')} moved")
    if outside := sum(each.verdict == "outside" for each in balance.bounds):
        parts.append(f"{counted(outside, 'figure')} out of bounds")
    return ", ".join(parts)


def _shares(title: str, shares: Sequence[Share], about: str = "") -> Table:
    return Table(title, [Row(each.name, each.share, each.remark) for each in shares], about)


def _change(change: Change) -> Row:
    gap, is_share = change.difference, change.after.is_share
    ends = [each * (100 if is_share else 1) for each in _interval(gap)]
    low, size, high = (("+" if each > 0 else "") + number(each) for each in ends)
    was = (
        f"was {number(change.before.mean, is_share)}: {size}{' points' if is_share else ''} ({low} to {high})"
    )
    label = change.name if change.group == EVERY_PLAY else f"{change.group}: {change.name}"
    return Row(label, change.after, was, "bad" if change.moved else "")


def _bound(bound: BoundResult) -> Row:
    is_share = bool(bound.figure and bound.figure.is_share)
    ends = (("from", bound.low), ("up to", bound.high))
    limits = " ".join(f"{word} {number(end, is_share)}" for word, end in ends if end is not None)
    label = bound.name if bound.group == EVERY_PLAY else f"{bound.group}: {bound.name}"
    return Row(label, bound.figure, f"{bound.verdict}: it should be {limits}", _TONES.get(bound.verdict, ""))


def _comparison(balance: Balance) -> Iterator[Table]:
    moved, noise = (
        [_change(each) for each in balance.changes if each.moved is kind] for kind in (True, False)
    )
    if balance.against and not moved:
        yield Table(
            f"Nothing moved since {balance.against}", [Row(f"{counted(len(noise), 'figure')} compared", None)]
        )
    yield Table(f"Moved since {balance.against}", moved, "Both builds played the same seeds", False)
    noise = [
        row
        for row, each in zip(noise, (c for c in balance.changes if not c.moved), strict=True)
        if each.difference.mean
    ]
    yield Table(
        "Only noise so far", noise[:12], "Among so many figures, chance alone gives such differences", False
    )


def _figures(balance: Balance) -> Iterator[Table]:
    overall = balance.overall
    apart = _counted_apart(overall)
    about = (
        f"Of the {counted(overall.plays, 'play')} that came to an end. Counted apart: {', '.join(apart)}"
        if apart
        else ""
    )
    yield Table("At the end", [Row(*pair) for pair in overall.values.items()], about, False)
    for name in overall.values if balance.by else ():
        rows = [Row(each.name, each.values[name]) for each in balance.groups if name in each.values]
        if name in (WON, DIED) or len({row.figure.mean for row in rows if row.figure}) > 1:
            yield Table(f"{name}, by {balance.by}", rows)


def _tables(balance: Balance) -> Iterator[Table]:
    yield Table("Bounds", [_bound(each) for each in balance.bounds], "", False)
    yield from _comparison(balance)
    yield from _figures(balance)
    yield _shares("Endings", balance.endings)
    yield _shares("How far plays got", balance.funnel)
    if len(balance.last_places) > 1:
        yield _shares("Where plays died", balance.last_places, "By the last scene or question")
    for choice in balance.choices:
        rows = [
            Row(each.label, each.figure, each.verdict, _TONES.get(each.verdict, ""))
            for each in choice.options
        ]
        yield Table(
            f"{choice.measure}, after “{choice.question or 'a choice'}”",
            rows,
            "Each option from the same point",
        )
    meetings = [Row(f"{each.finding} {each.title}", each.share) for each in balance.meetings]
    yield Table("Findings that plays met", meetings)
    yield _shares("Cut short", balance.cut_short, "They count in no other figure")
    if balance.overall.cut_short > balance.overall.plays:
        yield Table(
            "Where they stood when cut short", [Row(*pair) for pair in balance.at_the_cut.items()], "", False
        )


def tables(balance: Balance) -> list[Table]:
    return [table for table in _tables(balance) if table.rows]


def outlier(curve: Curve) -> str:
    return f"{curve.name} usually peaks at {number(curve.usual_peak)}. One play reached {number(curve.peak)}."


def text_bar(place: tuple[float, float, float] | None, width: int) -> str:
    """The mean as a dot on its interval."""
    if not place:
        return " " * width
    low, mean, high = (min(width - 1, int(each * width)) for each in place)
    return "".join("●" if x == mean else "━" if low <= x <= high else "·" for x in range(width))


def cells(row: Row) -> tuple[str, str, str]:
    """The mean, the interval and the count."""
    if not (figure := row.figure):
        return "", "", ""
    return number(figure.mean, figure.is_share), interval(figure), f"of {figure.count:,}"


def _fitted(text: str, width: int) -> str:
    text = " ".join(harmless(text).split())
    return set_cell_size(text, width) if cell_len(text) <= width else f"{set_cell_size(text, width - 1)}…"


def text_rows(table: Table, longest_label: int, bar_columns: int) -> Iterator[tuple[str, str, str, Row]]:
    """The label, the bar and the numbers of each row, padded into columns."""
    width = min(longest_label, max(cell_len(row.label) for row in table.rows))
    widths = [max(map(len, column)) for column in zip(*map(cells, table.rows), strict=True)]
    if not any(table.bar(row.figure) for row in table.rows):
        bar_columns = 0
    for row in table.rows:
        mean, ends, count = cells(row)
        numbers = f"{mean:>{widths[0]}}  {ends:<{widths[1]}}  {count:<{widths[2]}}"
        yield (
            _fitted(row.label, width),
            text_bar(table.bar(row.figure) if bar_columns else None, bar_columns),
            numbers,
            row,
        )


def as_lines(balance: Balance, most_tables: int | None = None, bars: bool = True) -> list[str]:
    lines = [
        f"{who_played(balance)}. People play differently.",
        "Each figure has its 95% interval and its count.",
        "",
    ]
    for table in tables(balance)[:most_tables]:
        lines.append(f"{table.title}. {table.about}:" if table.about else f"{table.title}:")
        for label, bar, numbers, row in text_rows(table, _LONGEST_LABEL, _BAR_COLUMNS if bars else 0):
            lines.append("    " + "  ".join(filter(None, (label, bar, numbers, row.remark))).rstrip())
        lines.append("")
    if most_tables is None:
        for curve in (each for each in balance.curves if each.peak > each.usual_peak):
            lines.append(
                outlier(curve) + (f" playtroupe replay --watch {curve.replay}" if curve.replay else "")
            )
        lines += [f"Note: {each}" for each in balance.remarks]
    return [*lines, ""] if lines[-1] else lines


def _as_text(text: str) -> str:
    """A spreadsheet would run a cell that begins like a formula, and turn one like 1-2 into a date."""
    text = " ".join(harmless(text).split())
    return text if not text or text[0].isalpha() else f"'{text}"


def as_csv(balance: Balance) -> str:
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(("table", "name", "mean", "low", "high", "count", "remark"))
    for table in tables(balance):
        for label, figure, remark, _ in table.rows:
            numbers = (figure.mean, figure.low, figure.high, figure.count) if figure else (None,) * 4
            writer.writerow((_as_text(table.title), _as_text(label), *numbers, _as_text(remark)))
    for curve in balance.curves:
        for point in curve.points:
            row = (f"action {point.action}", point.median, point.low, point.high, point.count)
            writer.writerow((_as_text(f"{curve.name} over time"), *row, "median, 5th and 95th percentile"))
    return file.getvalue()
