"""All that a model can do. Each call is validated before anything comes of it."""

import json
from contextlib import suppress
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from playtroupe.model.actions import LONGEST_WAIT_MS, Action, Reload, Resize, Text, Wait, action_from_data
from playtroupe.model.size import Size
from playtroupe.model.text import harmless
from playtroupe.personas.provider import Call, Reply, Tool

_LONGEST_TYPED, _LONGEST_REPEATED, _LONGEST_REMARK = 200, 5000, 1200

_USUAL_HOLD_MS = 300


class Mistake(Exception):
    """A call that cannot be used. The model is told why."""


def _unwrapped(value: object) -> object:
    """Models sometimes write a list as a string of JSON."""
    with suppress(ValueError, RecursionError):
        return json.loads(value) if isinstance(value, str) else value
    return value


Words = Annotated[str, AfterValidator(lambda text: harmless(text.strip())[:_LONGEST_REMARK])]
Required = Annotated[Words, Field(min_length=1)]
Listed = BeforeValidator(_unwrapped)


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)
    tool: ClassVar[str]

    @classmethod
    def as_tool(cls) -> Tool:
        schema = plain_schema(cls)
        return Tool(cls.tool, " ".join(schema.pop("description").split()), schema)


def plain_schema(model: type[BaseModel]) -> dict[str, Any]:
    schema = model.model_json_schema()
    return dict(_plain(schema, schema.pop("$defs", {})))


def _plain(schema: Any, definitions: dict[str, Any]) -> Any:
    """Inlined, and without titles and defaults: fewer tokens, and small local servers can follow it."""
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        inner = _plain(definitions[schema["$ref"].rpartition("/")[2]], definitions)
        return {key: value for key, value in inner.items() if key != "description"}
    return {
        key: {name: _plain(inner, definitions) for name, inner in value.items()}
        if key == "properties"
        else _plain(value, definitions)
        for key, value in schema.items()
        if key not in ("title", "default")
    }


class Move(Arguments):
    kind: Literal[
        "key",
        "line",
        "text",
        "wait",
        "click",
        "use",
        "drag",
        "swipe",
        "reload",
        "resize",
        "down",
        "point",
        "turn",
    ]
    value: str
    hold: int = Field(default=0, description="Milliseconds for which a key or control is held down")
    times: int = Field(default=1, description="Repeats the value of a line or text, to make long input")

    def action(self, odd_input: bool) -> Action:
        if not odd_input and (self.kind == "resize" or self.times != 1):
            raise Mistake("resize and times are not for a player like you.")
        try:
            return self._action()
        except ValueError as error:
            raise Mistake(f"{self.kind} {self.value[:40]!r}: {error}.") from None

    def _action(self) -> Action:
        match self.kind:
            case "key" | "use":
                return action_from_data({self.kind: self.value, "hold": self.hold})
            case "down":
                names = [name.strip() for name in self.value.split(",") if name.strip()]
                return action_from_data({"down": names, "hold": self.hold or _USUAL_HOLD_MS})
            case "drag":
                return action_from_data({"drag": [*map(int, self.value.split(","))], "hold": self.hold})
            case "click" | "swipe" | "point" | "turn":
                return action_from_data({self.kind: [int(number) for number in self.value.split(",")]})
            case "reload":
                return Reload()
            case "wait":
                if not self.value.isdecimal() or int(self.value) > LONGEST_WAIT_MS:
                    raise ValueError(f"give milliseconds, up to {LONGEST_WAIT_MS}")
                return Wait(int(self.value))
            case "resize":
                return Resize(Size.parse(self.value))
        if harmless(self.value) != self.value or "\n" in self.value or "\t" in self.value:
            raise ValueError("only printable characters can be typed; press other keys by name")
        if (
            len(self.value) > _LONGEST_TYPED
            or not 0 < max(1, len(self.value)) * self.times <= _LONGEST_REPEATED
        ):
            raise ValueError(f"type up to {_LONGEST_TYPED} characters, or {_LONGEST_REPEATED} with times")
        return Text(self.value * self.times, enter=self.kind == "line")


class Note(Arguments):
    """Write one note without playing. memory is for yourself, and is all that you keep in a long play.
    confusion, friction, lost and delight go to the designer. criterion_met and criterion_failed need the
    criterion's number, and a quote from the screen that shows it."""

    tool = "note"
    kind: Literal["memory", "confusion", "friction", "lost", "delight", "criterion_met", "criterion_failed"]
    text: Required
    criterion: int = 0
    quote: Words = ""
    step: int = Field(default=-1, description="The step that it is about, if not the latest")


class ReportBug(Arguments):
    """Report logic that seems wrong. The quote is checked against the recorded screen, and your actions are
    replayed to see it again. Crashes and freezes are caught without you."""

    tool = "report_bug"
    title: Required
    expected: Required
    observed: Required
    quote: Required = Field(description="The game's own words that show it, copied exactly from one screen")
    step: int = Field(default=-1, description="That screen's step, if it is not the latest")
    after: Annotated[list[Words], Listed, Field(max_length=5)] = Field(
        default=[], description="Earlier words of the game's that make the quote wrong"
    )
    without: Annotated[list[Words], Listed, Field(max_length=5)] = Field(
        default=[], description="Words that would have made it right, and never came"
    )


class Act(Arguments):
    """Play a few actions, then see the screen. key presses one key: a character, Up, Down, Left, Right, Enter,
    Space, Escape, Tab, Backspace, F1, Ctrl+x. line types the value and presses Enter; text only types it. wait
    takes milliseconds, use takes a name from [controls]. click takes x,y and drag and swipe x,y,x,y: pixels of the
    screenshot if there is one, else cells. resize takes COLSxROWS. In a window, down holds just the listed keys,
    controls or `mouse left`, with commas between, for `hold` ms; point x,y moves the mouse, and turn x,y a
    locked one."""

    tool = "act"
    commentary: Words = Field(description="One line, in character: what you see and mean to do")
    actions: Annotated[list[Move], Listed, Field(min_length=1)]
    notes: Annotated[list[Note], Listed] = Field(default=[], description="As for note, on the screens so far")
    bugs: Annotated[list[ReportBug], Listed] = Field(default=[], description="As for report_bug")


class Leaving(Arguments):
    reason: Required
    answers: Annotated[list[Words], Listed] = Field(
        default=[], description="To the feedback questions, in order"
    )


class GiveUp(Leaving):
    """Stop because a player like you would, and say why."""

    tool = "give_up"


class Finish(Leaving):
    """Stop because you have reached the goals or been told that time is up, and say how it went."""

    tool = "finish"


PLAY_TOOLS = (Act, Note, ReportBug, GiveUp, Finish)
_IN_A_TERMINAL = ("key", "line", "text", "wait", "click", "resize")
_ACT_IN_A_TERMINAL = (
    "Play a few actions, then see the screen. key presses one key: a character, Up, Down, Left, Right, Enter, Space, "
    "Escape, Tab, Backspace, F1, Ctrl+x. line types the value and presses Enter; text only types it. wait takes "
    "milliseconds, click takes a cell as x,y, and resize takes COLSxROWS."
)


def play_tools(in_a_terminal: bool) -> tuple[Tool, ...]:
    """A terminal game is offered only the moves that it can take."""
    act, *others = (each.as_tool() for each in PLAY_TOOLS)
    if in_a_terminal:
        move = act.schema["properties"]["actions"]["items"]["properties"]
        move["kind"]["enum"] = list(_IN_A_TERMINAL)
        act = Tool(act.name, _ACT_IN_A_TERMINAL, act.schema)
    return act, *others


A = TypeVar("A", bound=Arguments)


def problems_in(failure: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, each['loc']))[:60]}: {each['msg']}" for each in failure.errors()[:4]
    )


def _validated(call: Call, offered: tuple[type[A], ...]) -> A:
    kinds = {kind.tool: kind for kind in offered}
    if call.tool not in kinds:
        raise Mistake(f"There is no such tool. Use one of: {', '.join(kinds)}.")
    try:
        return kinds[call.tool].model_validate(call.arguments)
    except ValidationError as failure:
        raise Mistake(f"Invalid arguments, so nothing was done. {problems_in(failure)}.") from None


def call_in(reply: Reply, offered: tuple[type[A], ...]) -> A:
    """A reply that did not end well may hold half a call, which is never run."""
    if reply.stop != "done":
        raise Mistake(f"The reply was {reply.stop}, so nothing was done. Be brief, and call a tool.")
    if not reply.calls:
        raise Mistake(
            f"Nothing was done, since no tool was called. Call one of: {', '.join(k.tool for k in offered)}."
        )
    return _validated(reply.calls[0], offered)
