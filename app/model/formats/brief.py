"""The brief: what the designer wants to learn from a playtest."""

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field

from playtroupe.model.schema import Table

BRIEF_FORMAT = 1
LONGEST_FIELD, MOST_ITEMS = 8000, 100


def _as_items(value: object) -> object:
    """People write a single goal without brackets, and several as lines."""
    return (
        [line.removeprefix("- ") for line in map(str.strip, value.split("\n"))]
        if isinstance(value, str)
        else value
    )


def _as_paragraph(value: object) -> object:
    return "\n".join(value) if isinstance(value, list) and all(isinstance(v, str) for v in value) else value


Prose = Annotated[
    str, Field(max_length=LONGEST_FIELD), BeforeValidator(_as_paragraph), AfterValidator(str.strip)
]
Items = Annotated[
    tuple[Prose, ...],
    Field(max_length=MOST_ITEMS),
    BeforeValidator(_as_items),
    AfterValidator(lambda items: tuple(filter(None, items))),
]


class Brief(Table):
    format: Literal[1] = 1
    status: Literal["draft", "complete"] = "draft"
    question: Prose = ""
    target_player: Prose = ""
    feature: Prose = ""
    choice: Prose = ""
    difference: Prose = ""
    goals: Items = ()
    success_criteria: Items = ()
    completion: Prose = ""
    how_to_start: Prose = ""
    controls: Prose = ""
    known_issues: Items = ()
    design_intent: Items = ()
    in_scope: Items = ()
    out_of_scope: Items = ()
    feedback_questions: Items = ()

    def missing(self, need: "Need" = "complete") -> tuple["BriefField", ...]:
        """The empty fields among those that personas, or a complete brief, cannot do without."""
        wanted = ("personas",) if need == "personas" else ("personas", "complete")
        return tuple(field for field in FIELDS if field.need in wanted and not getattr(self, field.name))

    @property
    def is_complete(self) -> bool:
        return self.status == "complete" and not self.missing()

    def content(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in FIELDS}


Need = Literal["personas", "complete", "optional"]


class BriefField(NamedTuple):
    name: str
    label: str
    hint: str
    need: Need
    is_list: bool = False


FIELDS = (
    BriefField(
        "question", "Question", "The one thing that you want to learn about your players.", "complete"
    ),
    BriefField("target_player", "Target player", "Who it is for, and what they already know.", "complete"),
    BriefField(
        "feature", "Feature under test", "The part of the game that this playtest is about.", "complete"
    ),
    BriefField(
        "choice", "The player's choice", "The decision that the feature puts to the player.", "complete"
    ),
    BriefField(
        "difference",
        "The difference",
        "What they should notice, having chosen one way or the other.",
        "complete",
    ),
    BriefField("goals", "Goals", "What the player sets out to do.", "personas", True),
    BriefField("success_criteria", "Success criteria", "Each must be visible on a screen.", "personas", True),
    BriefField("completion", "Natural completion", "How a player knows that they are done.", "complete"),
    BriefField("how_to_start", "How to start", "From the first screen into play.", "personas"),
    BriefField("controls", "Controls", "The keys or commands, as your manual gives them.", "personas"),
    BriefField("known_issues", "Known issues", "Faults that need no report.", "optional", True),
    BriefField("design_intent", "Design intent", "What may look like a bug, and is meant.", "optional", True),
    BriefField("in_scope", "In scope", "What to look at.", "complete", True),
    BriefField("out_of_scope", "Out of scope", "What to leave alone.", "optional", True),
    BriefField(
        "feedback_questions", "Feedback questions", "Asked of each player afterwards.", "complete", True
    ),
)
