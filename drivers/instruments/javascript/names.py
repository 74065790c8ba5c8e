"""Hands the agent the variables and classes that a plan's `STATE` names. A game with no `STATE` gets none of this."""

import json
import re
from collections.abc import Callable, Iterable, Iterator

from tree_sitter import Node

from playtroupe.drivers.instruments.insertions import Insertions, text_of

FUNCTIONS = frozenset(
    "function_declaration generator_function_declaration function_expression generator_function arrow_function"
    " method_definition".split()
)
_HOISTED = frozenset({"function_declaration", "generator_function_declaration"})
_NAMED = _HOISTED | {"class_declaration", "abstract_class_declaration", "enum_declaration"}
_BINDING_FIELDS = {
    **dict.fromkeys(("variable_declarator", *_NAMED), "name"),
    **dict.fromkeys(("assignment_pattern", "object_assignment_pattern"), "left"),
    **dict.fromkeys(("required_parameter", "optional_parameter"), "pattern"),
    "pair_pattern": "value",
    "export_statement": "declaration",
}
_HOLD_BINDINGS = frozenset(
    "lexical_declaration variable_declaration object_pattern array_pattern rest_pattern formal_parameters"
    " import_statement import_clause named_imports namespace_import".split()
)


def _bound_by(node: Node | None) -> Iterator[Node]:
    if node is None or (node.type == "enum_declaration" and node.children[0].type == "const"):
        return
    if node.type in ("identifier", "type_identifier", "shorthand_property_identifier_pattern"):
        yield node
    elif node.type == "import_specifier":
        yield node.named_children[-1]
    elif field := _BINDING_FIELDS.get(node.type):
        yield from _bound_by(node.child_by_field_name(field))
    elif node.type in _HOLD_BINDINGS:
        for child in node.named_children:
            yield from _bound_by(child)


def _inner_functions(node: Node) -> Iterator[Node]:
    for child in node.named_children:
        if child.type in FUNCTIONS:
            yield child
        else:
            yield from _inner_functions(child)


def _depth_of(node: Node | None) -> int:
    depth = 0
    while node:
        if node.type in FUNCTIONS:
            depth += 1
        node = node.parent
    return depth


class Names:
    def __init__(
        self,
        wanted: frozenset[str],
        insertions: Insertions,
        key: str,
        name_of: Callable[[Node], str],
        is_typed: bool,
    ) -> None:
        """`name_of` gives the name in the source, of which a bundle may have made another."""
        self._wanted, self._insertions, self._key = wanted, insertions, key
        self._name_of, self._is_typed = name_of, is_typed

    def _among(self, declarations: Iterable[Node | None]) -> dict[str, str]:
        # TypeScript drops the import of a type only while no code names it.
        kept = (
            each for each in declarations if each and not (self._is_typed and each.type == "import_statement")
        )
        pairs = ((self._name_of(name), text_of(name)) for each in kept for name in _bound_by(each))
        return {name: written for name, written in pairs if name in self._wanted}

    def _declaring(self, scope: list[str | int], names: dict[str, str]) -> str:
        """The readers are lazy, so they may come before the declarations."""
        readers = ",".join(f"[{json.dumps(name)},()=>{written}]" for name, written in names.items())
        return f"$n_{self._key}({json.dumps(scope)},[{readers}]);"

    def of_script(self, statements: list[Node]) -> None:
        """`statements` come after any "use strict"."""
        first = statements[0]
        self._insertions.wrap(first, self._declaring(["", first.start_byte, 0], self._among(statements)))

    def of_function(self, function: Node, name: str, statements: list[Node]) -> None:
        parameters = map(function.child_by_field_name, ("parameters", "parameter"))
        if not (names := self._among([*parameters, *statements])):
            return
        body = function.child_by_field_name("body")
        assert body
        scope: list[str | int] = [name, function.start_byte, _depth_of(function)]
        inner = " ".join(map(text_of, _inner_functions(body)))
        captured = set(re.findall(r"[\w$]+", inner))
        ending = [each for each, written in names.items() if written not in captured]
        if self._is_typed and name == "constructor":
            # TypeScript's compilers look for `super` outside any block.
            names, ending = {each: names[each] for each in names.keys() - ending}, []
        # Within a block, a declared function may clash with a `var` of its name.
        if not ending or any(each.type in _HOISTED for each in statements):
            self._insertions.wrap(statements[0], self._declaring(scope, names))
            return
        self._insertions.wrap(statements[0], f"try{{{self._declaring(scope, names)}")
        ended = f"$m_{self._key}({json.dumps(scope)},{json.dumps(ending)})"
        self._insertions.put(body.end_byte - 1, f"}}finally{{{ended}}}")

    def _making(self, name: str) -> str:
        return f"$o_{self._key}({json.dumps(name)},()=>this);"

    def of_constructor(self, name: str, first: Node) -> None:
        if name in self._wanted:
            self._insertions.wrap(first, self._making(name))

    def of_class(self, node: Node, name: str) -> None:
        """One with no constructor is given the one that the language implies."""
        body = node.child_by_field_name("body")
        if not body or name not in self._wanted:
            return
        if any(text_of(each.child_by_field_name("name")) == "constructor" for each in body.named_children):
            return
        call = "super(...$all);" if any(each.type == "class_heritage" for each in node.children) else ""
        self._insertions.put(body.start_byte + 1, f"constructor(...$all){{{call}{self._making(name)}}}")
