"""Loads the shipped pack with a hub's, the user's and the project's personas over it, and the price list."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_config_path

from playtroupe.model.errors import InputError
from playtroupe.model.game import Game
from playtroupe.model.schema import T, refuse_newer_format, validated
from playtroupe.personas import packs
from playtroupe.personas.packs import PERSONA_FORMAT, ROUTING, SEAL, SHIPPED_PACK, Pack, Persona, Routing
from playtroupe.personas.prices import PRICES_FORMAT, SHIPPED_PRICES, PriceList
from playtroupe.project.files import read_text, read_toml
from playtroupe.store.artifacts import write_atomically

_LONGEST_SKILL = 8000


def user_personas() -> Path:
    return user_config_path("playtroupe") / "personas"


def user_prices() -> Path:
    return user_config_path("playtroupe") / "prices.toml"


def _table(table: type[T], path: Path, newest: int = PERSONA_FORMAT) -> T:
    data = read_toml(path)
    refuse_newer_format(data, newest, str(path))
    return validated(table, data, str(path))


def load_prices(own: Path | None = None) -> PriceList:
    """A project cannot set prices: a clone that said zero would switch the cap off."""
    prices, own = _table(PriceList, SHIPPED_PRICES, PRICES_FORMAT), own or user_prices()
    return prices.overridden_by(_table(PriceList, own, PRICES_FORMAT)) if own.exists() else prices


def persona_name(name_or_file: str) -> str:
    return Path(name_or_file).stem.lower() if name_or_file.lower().endswith(".toml") else name_or_file


class _Shelf:
    def __init__(self) -> None:
        self.hashes: dict[str, str] = {}
        self.files: dict[str, Path] = {}
        self.skills: dict[str, str] = {}
        self.routing: dict[str, str] = {}
        self.shared: dict[str, Persona] = {}
        self.add_folder("", SHIPPED_PACK)

    def add_shared(self, pack: Pack) -> None:
        self.hashes["hub"] = pack.identity
        self.files = {name: path for name, path in self.files.items() if name not in pack.personas}
        self.shared |= pack.personas
        self.skills |= pack.skills
        self.routing |= pack.routing

    def add_folder(self, prefix: str, folder: Path) -> None:
        hashes = packs.hashes_in(folder)
        if folder == SHIPPED_PACK:
            packs.check_seal(folder, hashes, read_text(folder / SEAL), "Install Playtroupe again.")
        elif (folder / SEAL).exists():
            repair = f"If you made the change: playtroupe personas --seal {folder}"
            packs.check_seal(folder, hashes, read_text(folder / SEAL), repair)
        for name, digest in sorted(hashes.items()):
            self.hashes[prefix + name], path = digest, folder / name
            if name == ROUTING:
                self.routing |= _table(Routing, path).model_dump(exclude={"format"}, exclude_none=True)
            elif path.parent == folder and path.suffix.lower() == ".toml":
                self.files[persona_name(name)] = path
            elif path.parent == folder / "skills" and path.suffix.lower() == ".md":
                self.skills[path.stem] = read_text(path)
                if len(self.skills[path.stem]) > _LONGEST_SKILL:
                    raise InputError(f"{path} is over {_LONGEST_SKILL:,} characters.", "Shorten it.")

    def add_file(self, path: Path) -> None:
        self.hashes[f"given/{path.name}"] = hashlib.sha256(read_text(path).encode()).hexdigest()
        self.files[persona_name(path.name)] = path

    def pack(self) -> Pack:
        personas = dict(self.shared)
        for name, path in self.files.items():
            if not packs.PERSONA_NAME.fullmatch(name) or name in ("bots", "summary", "supervisor", "all"):
                raise InputError(
                    f"{path}: {name!r} cannot name a persona.", "Rename the file, as in night-owl.toml."
                )
            personas[name] = _table(Persona, path)
            for skill in sorted(set(personas[name].skills) - self.skills.keys()):
                raise InputError(
                    f"{path}: skills: there is no skill {skill!r}.",
                    f"Use one of {', '.join(self.skills)}, or write skills/{skill}.md in your personas folder.",
                )
        return Pack(packs.identity_of(self.hashes), personas, self.skills, self.routing)


def pack_with(folder: Path | None) -> Pack:
    """The shipped pack with one folder over it, as a hub serves it."""
    shelf = _Shelf()
    if folder and folder.is_dir():
        shelf.add_folder("team/", folder)
    return shelf.pack()


def load_pack(game: Game | None = None, named: Sequence[str] = (), shared: Pack | None = None) -> Pack:
    """`named` may hold paths of persona files among the names. Later personas replace earlier ones.

    `shared` is the pack of the game's hub.
    """
    shelf = _Shelf()
    if shared:
        shelf.add_shared(shared)
    if user_personas().is_dir():
        shelf.add_folder("user/", user_personas())
    if game and game.config.personas:
        if not (folder := game.project / game.config.personas).is_dir():
            raise InputError(f"personas: {folder} is not a folder.", "Correct that setting in the config.")
        shelf.add_folder("project/", folder)
    for name in named:
        if persona_name(name) != name:
            shelf.add_file(Path(name).expanduser())
    return shelf.pack()


def seal(folder: Path) -> str:
    """Writes the folder's listing into it, and returns the listing's hash."""
    hashes = packs.hashes_in(folder)
    try:
        write_atomically(folder / SEAL, packs.listing(hashes))
    except OSError as error:
        raise InputError(
            f"{folder / SEAL} cannot be written: {error.strerror}.", "Check the folder."
        ) from None
    return packs.identity_of(hashes)
