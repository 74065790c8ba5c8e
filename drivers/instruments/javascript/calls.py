"""Reads the call that a frame of a JavaScript stack stands at."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node, Parser, Tree

from playtroupe.drivers.instruments.insertions import text_of
from playtroupe.drivers.instruments.javascript.names import FUNCTIONS
from playtroupe.drivers.instruments.javascript.rewriting import JAVASCRIPT
from playtroupe.drivers.instruments.logging_helpers import Call, Ingredients

_CALLS = frozenset({"call_expression", "new_expression"})
_NAMES = frozenset({"identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"})
_ASSIGNMENTS = {
    "variable_declarator": ("name", "value"),
    **dict.fromkeys(("assignment_expression", "augmented_assignment_expression"), ("left", "right")),
    "for_in_statement": ("left", "right"),
}
_NO_WORK = frozenset({"comment", "debugger_statement", "empty_statement"})
_PLAIN_VALUES = frozenset({"identifier", "true", "false", "null", "undefined"})
_LARGEST_HELPER_BYTES = 20_000


class Frame(NamedTuple):
    callee: str
    """The last name of what is called: `error`, in `log.error(…)`."""
    function: str
    """The name of the function that makes the call, if it has one."""
    call: Call | None
    """None outside any function that might be a helper."""


@lru_cache(maxsize=4)
def _tree(source: str) -> Tree:
    return Parser(JAVASCRIPT).parse(source.encode(errors="replace"))


def _ancestors(node: Node | None) -> Iterator[Node]:
    while node:
        yield node
        node = node.parent


def _within(*nodes: Node | None) -> Iterator[Node]:
    waiting = [node for node in reversed(nodes) if node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children)


def _ingredients(*nodes: Node | None) -> Ingredients:
    parts = list(_within(*nodes))
    return Ingredients(
        frozenset(text_of(part) for part in parts if part.type in _NAMES),
        frozenset(text_of(part) for part in parts if part.type == "string_fragment"),
    )


def _last_name(node: Node | None) -> str:
    # A bundler writes an imported function's call as `(0, log.error)(…)`.
    while node and node.type in ("parenthesized_expression", "sequence_expression", "member_expression"):
        node = node.named_children[-1]
    return text_of(node)


def _name_of(function: Node) -> str:
    holder = function.parent or function
    names = (holder.child_by_field_name(field) for field in ("name", "key", "left", "property"))
    if holder.type in ("variable_declarator", "pair", "assignment_expression", "field_definition"):
        return _last_name(next(filter(None, names), None))
    return text_of(function.child_by_field_name("name"))


def _statements(node: Node | None) -> list[Node]:
    """Of a block, less those that do no work, such as `return ok`."""
    if node is None or node.type != "statement_block":
        return [node] if node else []
    return [
        each
        for each in node.named_children
        if each.type not in _NO_WORK
        and not (
            each.type == "return_statement" and {part.type for part in each.named_children} <= _PLAIN_VALUES
        )
    ]


def _makes(statement: Node, call: Node) -> bool:
    """The statement is that call, whatever the game's state."""
    return call == statement or (
        statement.type in ("expression_statement", "return_statement") and call.parent == statement
    )


def _is_all_it_does(work: list[Node], call: Node) -> bool:
    if len(work) != 1:
        return False
    if work[0].type == "if_statement" and not work[0].child_by_field_name("alternative"):
        return any(_makes(each, call) for each in _statements(work[0].child_by_field_name("consequence")))
    # A minifier writes the `if` as `ok || report()`.
    holder = call.parent
    return _makes(work[0], call) or bool(
        holder and holder.type == "binary_expression" and _makes(work[0], holder)
    )


def _is_certain(work: list[Node], call: Node) -> bool:
    earlier = _within(*(each for each in work if each.end_byte <= call.start_byte))
    leaves = any(node.type in ("return_statement", "throw_statement") for node in earlier)
    return not leaves and any(_makes(each, call) for each in work)


def _call(function: Node, call: Node) -> Call:
    listed, body = function.child_by_field_name("parameters"), function.child_by_field_name("body")
    parameters = listed.named_children if listed else [function.child_by_field_name("parameter") or function]
    # A parameter may be a pattern with several names, so each goes by its place.
    names = [_ingredients(each).names for each in parameters]
    takes_any_number = bool(parameters) and parameters[-1].type == "rest_pattern"
    if not parameters:
        names, takes_any_number = [frozenset({"arguments"})], True
    assigned = defaultdict[str, Ingredients](Ingredients)
    for place, each in enumerate(names):
        assigned.update(dict.fromkeys(each, Ingredients(frozenset({str(place)}))))
    for node in _within(body):
        if fields := _ASSIGNMENTS.get(node.type):
            target, value = map(node.child_by_field_name, fields)
            for name in _ingredients(target).names:
                assigned[name] = assigned[name].plus(_ingredients(value))
    work, arguments = _statements(body), call.child_by_field_name("arguments")
    # In `console.error(new Error(words))`, the stack is that of the inner call.
    if call.type == "new_expression" and call.parent and call.parent.type == "arguments":
        call = call.parent.parent or call
    uses_a_parameter = not _ingredients(body).names.isdisjoint(frozenset[str]().union(*names))
    return Call(
        arguments=[_ingredients(each) for each in arguments.named_children] if arguments else [],
        parameters=[str(place) for place in range(len(names))],
        assigned=dict(assigned),
        is_all_it_does=uses_a_parameter and _is_all_it_does(work, call),
        is_certain=_is_certain(work, call),
        takes_any_number=takes_any_number,
    )


def frame_at(source: str, offset: int) -> Frame | None:
    """`offset` is in bytes, and lies before the call's arguments, as V8 gives it."""
    around = list(_ancestors(_tree(source).root_node.descendant_for_byte_range(offset, offset + 1)))
    if not (call := next((node for node in around if node.type in _CALLS), None)):
        return None
    callee = _last_name(call.child_by_field_name("function") or call.child_by_field_name("constructor"))
    function = next((node for node in _ancestors(call) if node.type in FUNCTIONS), None)
    if not function or function.end_byte - function.start_byte > _LARGEST_HELPER_BYTES:
        return Frame(callee, "", None)
    return Frame(callee, _name_of(function), _call(function, call))
