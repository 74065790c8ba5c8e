"""A game's shared brief. A new version must name the one that it was made from."""

from playtroupe.hub.context import Hub
from playtroupe.hub.records import Row, Window, not_found
from playtroupe.model.errors import InputError
from playtroupe.model.formats.brief import Brief
from playtroupe.model.schema import validated
from playtroupe.project.briefs import brief_text, parse_brief
from playtroupe.remote.allowlist import holds_a_secret
from playtroupe.remote.errors import ApiError
from playtroupe.remote.wire import BriefAnswer, BriefDraft, BriefPage, BriefVersion, Completeness
from playtroupe.store.briefs import BriefVersions

_VERSIONS = (
    "SELECT version AS n, saved_at, text, user FROM briefs"
    " JOIN authors ON subject = 'brief ' || game AND revision = version WHERE game = ?"
)


def brief_in(draft: BriefDraft) -> Brief:
    try:
        return validated(Brief, draft.fields | {"status": draft.status}, "The brief")
    except InputError as error:
        raise ApiError(400, "invalid_brief", error.cause, error.next_step) from None


def completeness(brief: Brief) -> Completeness:
    missing = [field.name for field in brief.missing()]
    return Completeness(
        complete=not missing, personas_can_play=not brief.missing("personas"), missing=missing
    )


def _version(row: Row) -> BriefVersion:
    brief = parse_brief(row["text"], "the hub's brief")
    return BriefVersion(
        version=row["n"],
        status=brief.status,
        fields=brief.content(),
        author=row["user"],
        saved_at=row["saved_at"],
    )


class SharedBriefs:
    def __init__(self, hub: Hub, game: str) -> None:
        self._records, self._game, self._key = hub.records, game, hub.settings.key

    def get(self, version: int | None = None) -> BriefAnswer:
        """By default, the latest."""
        row = self._records.row(
            f"{_VERSIONS} AND coalesce(?2, n) = n ORDER BY n DESC LIMIT 1", self._game, version
        )
        if not row and version is not None:
            raise not_found(f"version {version} of the brief")
        return BriefAnswer(brief=_version(row), rendered=row["text"]) if row else BriefAnswer(brief=None)

    def current(self) -> Brief:
        return parse_brief(self.get().rendered or "", "the hub's brief")

    def page(self, window: Window) -> BriefPage:
        rows, cursor = self._records.page(_VERSIONS, (self._game,), window)
        return BriefPage(versions=list(map(_version, rows)), next_cursor=cursor)

    def put(self, user: str, draft: BriefDraft) -> BriefAnswer:
        brief = brief_in(draft)
        if brief.status == "complete" and (missing := completeness(brief).missing):
            cause = f"The brief is called complete, and lacks: {', '.join(missing)}."
            raise ApiError(400, "invalid_brief", cause, "Fill those in, or call it a draft.")
        if holds_a_secret(brief.model_dump_json().encode(), [self._key]):
            raise ApiError(
                422, "secrets_detected", "The brief holds a secret.", "Take it out, and replace it."
            )
        with self._records.transaction():
            latest = self.get().brief
            if (current := latest.version if latest else 0) != (draft.parent_version or 0):
                raise ApiError(
                    409,
                    "stale_version",
                    f"The hub's brief is at version {current}{f', by {latest.author}' if latest else ''}, "
                    "and yours was not made from that.",
                    "Merge it into yours, then push again: playtroupe hub brief pull",
                    {"current_version": current or None},
                )
            if (number := BriefVersions(self._records, self._game).record(brief_text(brief))) != current:
                self._records.insert("authors", subject=f"brief {self._game}", revision=number, user=user)
            return self.get()
