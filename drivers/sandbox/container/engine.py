"""Podman or Docker: which is here, what it knows of an image, and the options that confine a game."""

import json
import os
import resource
import shutil
import subprocess
import sys
from typing import NamedTuple

from playtroupe.model.errors import LaunchError
from playtroupe.model.secrets import without_secrets
from playtroupe.model.text import harmless

_ENGINES = ("podman", "docker")
_NOBODY = 65534
_MOST_FILES, _MOST_TASKS_OF_THE_USER = 65536, 16384
_NO_IMAGE = ("image not known", "no such image", "failed to find image")

_CONFINED = (
    *("--rm", "--pull=never", "--network=none", "--read-only", "--cap-drop=ALL", "--ipc=private"),
    *("--security-opt=no-new-privileges", "--no-healthcheck", "--log-driver=none", "--stop-timeout=0"),
    *("--init=false", "--hostname=playtroupe", "--label=playtroupe", "--workdir=/"),
)
# What Podman would add by itself, or take from containers.conf.
_CONFINED_IN_PODMAN = (
    *("--pid=private", "--read-only-tmpfs=false", "--image-volume=ignore", "--systemd=false"),
    *("--http-proxy=false", "--env-host=false"),
)


class Image(NamedTuple):
    digest: str
    env: dict[str, str]
    folder: str
    volumes: tuple[str, ...]


def _user() -> tuple[int, int]:
    """Ours, since we may look only into our own processes. Root may look into anyone's."""
    return (os.geteuid(), os.getegid()) if os.geteuid() else (_NOBODY, _NOBODY)


def _ulimit(name: str, which: int, most: int) -> str:
    """An engine's default may be more than this machine allows it to set."""
    hard = resource.getrlimit(which)[1]
    value = most if hard == resource.RLIM_INFINITY else min(most, hard)
    return f"--ulimit={name}={value}:{value}"


def bind(source: object, target: str, *, writable: bool = False) -> str:
    if set(str(source)) & set(',"\n'):
        raise LaunchError(f"{source} cannot be mounted: it has a comma or a quote.", "Use another path.")
    return f"--mount=type=bind,source={source},target={target}" + ",readonly" * (not writable)


class Engine(NamedTuple):
    name: str
    path: str

    def image(self, name: str) -> Image:
        try:
            asked = subprocess.run(
                [self.path, "image", "inspect", name],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env=without_secrets(os.environ),
                timeout=60,
                start_new_session=True,
                check=False,
            )
            said = harmless(asked.stderr.decode(errors="replace").strip()[-400:])
            if asked.returncode and any(words in said.lower() for words in _NO_IMAGE):
                raise LaunchError(
                    f"{self.name} has no image {name}, and Playtroupe never pulls one.",
                    f"Build it, or get it: {self.name} pull {name}",
                )
            if asked.returncode:
                raise ValueError(said or f"it ended with status {asked.returncode}")
            found = json.loads(asked.stdout)[0]
            config = found.get("Config") or {}
            return Image(
                f"sha256:{found['Id'].removeprefix('sha256:')}",
                dict(each.split("=", 1) for each in config.get("Env") or () if "=" in each),
                config.get("WorkingDir") or "/",
                tuple(config.get("Volumes") or ()),
            )
        except (OSError, subprocess.TimeoutExpired, ValueError, LookupError) as error:
            raise LaunchError(
                f"{self.name} does not work here: {error}", f"Mend what `{self.name} info` reports."
            ) from None

    def confinement(self, memory_bytes: int, tasks: int, cpus: float | None) -> list[str]:
        uid, gid = _user()
        podman = [*_CONFINED_IN_PODMAN, *["--userns=keep-id"] * bool(os.geteuid())]
        return [
            *_CONFINED,
            *(podman if self.name == "podman" else ()),
            f"--user={uid}:{gid}",
            f"--memory={memory_bytes}",
            f"--pids-limit={tasks}",
            *([f"--cpus={cpus:g}"] if cpus else ()),
            _ulimit("nofile", resource.RLIMIT_NOFILE, _MOST_FILES),
            _ulimit("nproc", resource.RLIMIT_NPROC, _MOST_TASKS_OF_THE_USER),
        ]

    def tmpfs(self, target: str, size: int) -> str:
        """Empty, and the game's own."""
        owner = "U,notmpcopyup" if self.name == "podman" else "uid={},gid={}".format(*_user())
        return f"--tmpfs={target}:rw,exec,nosuid,nodev,size={size},{owner}"


def find_engine() -> Engine:
    """`PLAYTROUPE_ENGINE` chooses. It is the machine's matter, so no config or replay does."""
    if sys.platform != "linux":
        raise LaunchError(
            "Containers need Playtroupe and the engine on one Linux kernel.",
            "Run both in a Linux machine or VM.",
        )
    chosen = os.environ.get("PLAYTROUPE_ENGINE")
    if chosen and chosen not in _ENGINES:
        raise LaunchError(f"PLAYTROUPE_ENGINE is {chosen!r}.", "Set it to podman or docker, or unset it.")
    for name in (chosen,) if chosen else _ENGINES:
        if path := shutil.which(name):
            return Engine(name, path)
    lacking = f"{chosen} is not" if chosen else "neither Podman nor Docker is"
    raise LaunchError(
        f"The config asks for a container, and {lacking} installed.",
        "Install one: sudo apt install podman",
    )
