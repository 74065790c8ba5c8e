"""Where a game's language runtime lives, so that it can be shown while the user's other files stay hidden."""

import os
import pwd
import shutil
import sys
from pathlib import Path

from playtroupe.drivers.process.program import interpreter

# Only programs and libraries: a tool's own folder may also hold its credentials.
_IN_HOME = (
    *(".pyenv", ".nvm", ".rbenv", ".rvm", ".asdf", ".volta", ".sdkman/candidates", ".rustup", ".cargo/bin"),
    *(
        ".local/bin",
        ".local/lib",
        ".local/pipx",
        ".local/share/pipx",
        ".local/share/uv/python",
        ".nix-profile",
    ),
    *(".local/share/uv/tools", ".local/share/mise", ".local/share/fnm", ".local/share/gem/ruby", ".gem/ruby"),
    *(
        ".bun/bin",
        ".deno/bin",
        ".luarocks/lib",
        ".luarocks/share",
        ".dotnet/host",
        ".dotnet/shared",
        ".tool-versions",
        "go/bin",
    ),
)
_ROOT_VARIABLES = (
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "JAVA_HOME",
    "PYENV_ROOT",
    "RBENV_ROOT",
    "GOROOT",
    "DOTNET_ROOT",
)
_PREFIX_MARKS = (
    "pyvenv.cfg",
    "conda-meta",
    "lib/node_modules",
    "lib/ruby",
    "lib/jvm.cfg",
    "pkg/tool",
    "lib/python3*/os.py",
)


def homes() -> list[Path]:
    """The user's home by the environment, and by the password file, which some games go by."""
    found = [Path.home()]
    try:
        found.append(Path(pwd.getpwuid(os.getuid()).pw_dir))
    except KeyError:
        return found
    return list(dict.fromkeys(found))


def is_private(folder: Path) -> bool:
    """The user's home, or a folder above it."""
    return any(home.resolve().is_relative_to(folder.resolve()) for home in homes())


def node_modules_of(path: Path) -> list[Path]:
    """The libraries of a package that npm has installed lie beside it."""
    return [folder for folder in path.parents if folder.name == "node_modules"][-1:]


def hoisted_modules(folder: Path) -> list[Path]:
    """In a workspace, libraries lie in a `node_modules` above the package, with links to its sister packages."""
    if not (folder / "package.json").is_file():
        return []
    found = []
    for above in (each for each in folder.parents if not is_private(each)):
        if (modules := above / "node_modules").is_dir() and (above / "package.json").is_file():
            found += [modules, above / "package.json"]
    links = [
        link.resolve()
        for modules in (*found, folder / "node_modules")
        for link in (*modules.glob("[!.]*"), *modules.glob("@*/*"))
        if link.is_symlink()
    ]
    # A link may have been made to get at the user's other files.
    return found + [
        each for each in links if any(each.is_relative_to(root.parent) for root in found) and each.is_dir()
    ]


def tool_caches(command: list[str]) -> list[Path]:
    """Where the tool that starts the game keeps the packages that it has fetched."""

    def folder(variable: str, usual: str) -> Path:
        return Path(os.environ.get(variable) or Path.home() / usual)

    return {
        "cargo": [folder("CARGO_HOME", ".cargo") / name for name in ("registry", "git")],
        "go": [folder("GOPATH", "go") / "pkg/mod"],
        "uv": [Path.home() / ".cache/uv"],
    }.get(Path(command[0]).name, [])


def _installation(program: Path) -> list[Path]:
    """What a program needs around it, along its chain of links."""
    found = []
    for _ in range(16):
        prefix = program.parent.parent
        installed = program.parent.name == "bin" and any(
            next(prefix.glob(mark), None) for mark in _PREFIX_MARKS
        )
        found.append(prefix if installed and prefix.name != ".local" else program)
        found += node_modules_of(program)
        found += [program.parent] * (program.parent / "host/fxr").is_dir()  # .NET
        if not program.is_symlink():
            break
        program = Path(os.path.normpath(program.parent / program.readlink()))
    return found


def _editable_installs(prefix: Path) -> list[Path]:
    folders = []
    for listing in prefix.glob("lib/python3*/site-packages/*.pth"):
        lines = listing.read_text(errors="replace").splitlines()
        folders += [Path(line) for line in lines if line.startswith("/")]
    return folders


def runtime_paths(program: Path, environment: dict[str, str]) -> list[Path]:
    found = [home / name for home in homes() for name in _IN_HOME]
    found += [Path(environment[name]) for name in _ROOT_VARIABLES if name in environment]
    programs = [program, interpreter(program, environment["PATH"])]
    # A wrapper script may call any of these.
    programs += [
        Path(name) for tool in ("python3", "node") if (name := shutil.which(tool, path=environment["PATH"]))
    ]
    for each in filter(None, programs):
        found += _installation(each)
        if each == Path(sys.executable):
            found += [Path(sys.prefix), Path(sys.base_prefix)]
    if program != Path(sys.executable):
        found += [
            folder
            for prefix in _installation(programs[1] or program)[:1]
            for folder in _editable_installs(prefix)
        ]
    present = filter(os.path.exists, dict.fromkeys(found))
    return [path for path in present if path.is_absolute() and not is_private(path)]


def runtime_variables() -> dict[str, str]:
    """Points runtimes at the real home, for a game that is given an empty one elsewhere."""
    places = {
        "PYENV_ROOT": ".pyenv",
        "RBENV_ROOT": ".rbenv",
        "RUSTUP_HOME": ".rustup",
        "PYTHONUSERBASE": ".local",
    }
    return {
        name: str(Path.home() / place) for name, place in places.items() if (Path.home() / place).is_dir()
    }
