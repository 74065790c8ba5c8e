"""A replay's screenshots as a film that browsers and issue trackers play."""

import io
from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from playtroupe.model.errors import InputError, UsageError
from playtroupe.reports.export import add_file

_FORMATS = {".gif": "GIF", ".webp": "WEBP"}
_STEP_MS, _LAST_MS = 500, 2500
MOST_FRAMES = 300


def check_video_name(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise UsageError(
            f"{path.name} is not a kind of video that can be written.", "Name a .gif or a .webp."
        )


def film_of(screenshots: Sequence[bytes], suffix: str) -> bytes:
    pictures = [Image.open(io.BytesIO(each)).convert("RGB") for each in screenshots]
    frames = [
        Image.new("RGB", (max(p.width for p in pictures), max(p.height for p in pictures))) for _ in pictures
    ]
    for frame, picture in zip(frames, pictures, strict=True):
        frame.paste(picture)
    durations, film = [_STEP_MS] * (len(frames) - 1) + [_LAST_MS], io.BytesIO()
    frames[0].save(
        film,
        _FORMATS[suffix.lower()],
        save_all=True,
        append_images=frames[1:],
        duration=durations,
        loop=0,
    )
    return film.getvalue()


def write_video(path: Path, screenshots: Sequence[bytes]) -> Path:
    if not screenshots:
        raise InputError("This game draws no pictures.", "For a terminal game: playtroupe export ID --cast")
    return add_file(path.parent, path.name, film_of(screenshots, path.suffix))
