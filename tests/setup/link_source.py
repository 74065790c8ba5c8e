"""Lets tools find the source, which no folder named `playtroupe` holds. They do not run import hooks.

`.venv/source/playtroupe` is on the path. Its `__init__.py` sends Python on to the checkout, so a new file
imports at once. Its other files send an editor on, so that go-to-definition opens the real file.
`.venv/linked/playtroupe` is the package as it is installed, made of links, for mypy and import-linter.
"""

import shutil
import sys
import sysconfig
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
APP = CHECKOUT / "app"
BESIDE_APP = ("drivers", "godot_addon", "styles")
START = f"""\
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from app import *
else:
    __path__ = [{str(APP)!r}, {str(CHECKOUT)!r}]
    __file__ = {str(APP / "__init__.py")!r}
    with open(__file__, "rb") as _source:
        exec(compile(_source.read(), __file__, "exec"))
"""


def write_redirects(package: Path) -> None:
    wanted = {}
    for source in (path for top in ("app", *BESIDE_APP) for path in (CHECKOUT / top).rglob("*.py")):
        module = ".".join(source.relative_to(CHECKOUT).with_suffix("").parts).removesuffix(".__init__")
        inside = source.relative_to(APP if source.is_relative_to(APP) else CHECKOUT)
        wanted[package / inside] = START if module == "app" else f"from {module} import *\n"
    for path in set(package.rglob("*.py")) - wanted.keys():
        path.unlink()
    for path, text in wanted.items():
        if not path.exists() or path.read_text() != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)


def write_links(package: Path) -> None:
    wanted = {path.name: path for path in APP.iterdir() if path.name != "__pycache__"}
    wanted |= {name: CHECKOUT / name for name in BESIDE_APP}
    if wanted != {path.name: path.readlink() for path in package.glob("*") if path.is_symlink()}:
        shutil.rmtree(package, ignore_errors=True)
        package.mkdir(parents=True)
        for name, target in wanted.items():
            (package / name).symlink_to(target)


write_redirects(Path(sys.prefix, "source", "playtroupe"))
write_links(Path(sys.prefix, "linked", "playtroupe"))
if not (path_file := Path(sysconfig.get_path("purelib"), "playtroupe-source.pth")).exists():
    path_file.write_text(f"{Path(sys.prefix, 'source')}\n")
