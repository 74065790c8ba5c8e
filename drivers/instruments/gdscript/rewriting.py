"""Puts probes into a GDScript file. Every expression keeps its static type, so inference still works."""

import re

import tree_sitter_gdscript
from tree_sitter import Language, Node, Parser

from playtroupe.drivers.instruments.insertions import CannotRewrite, Insertions, text_of
from playtroupe.drivers.instruments.plan import is_a_word

_LANGUAGE = Language(tree_sitter_gdscript.language())
_SIMPLE = frozenset(
    "expression_statement variable_statement return_statement break_statement continue_statement".split()
)
_CONDITIONAL = frozenset({"if_statement", "elif_clause", "while_statement"})
_FUNCTIONS = frozenset({"function_definition", "constructor_definition", "set_body", "get_body", "lambda"})
_CONSTANT = frozenset({"const_statement", "annotation", "annotations", "parameters", "enum_definition"})
_OPERATORS = {"==": "equal", "!=": "equal", **dict.fromkeys(("<", "<=", ">", ">="), "order")}
# An operand is worked out twice, so it may call nothing that could have an effect.
_PLAIN_OPERAND = re.compile(r"""-?[\w.]+(?:(?<=\.size)\(\)|(?<=\.length)\(\))?|&?"[^"\\\n]*\"""")
_NO_VALUES = frozenset({"null", "true", "false", "self"})
# The grammar and the engine do not rank all operators alike, so a comparison counts only between these.
_BEFORE = re.compile(rb"(?:\b(?:if|elif|while|and|or|not|return)|&&|\|\||[(,]|\s:?=)\s*$")
_AFTER = re.compile(rb"[ \t]*(?:(?:and|or|else)\b|&&|\|\||[:),#\n]|$)")
_NEIGHBOURHOOD = 40


class Rewriter:
    def __init__(self, text: str, name: str, first_probe: int, first_site: int) -> None:
        """`name` is the constant under which the file will find the agent."""
        self._source, self._name = text.encode(errors="replace"), name
        self._first_probe, self._first_site = first_probe, first_site
        self._insertions = Insertions(self._source)
        self._waiting: list[int] = []
        """The lines of `for`, which would lose its type to a probe. The next one stands for them."""
        self.probes: list[list[int]] = []
        self.sites: list[tuple[int, str]] = []
        self.functions: list[tuple[str, int, int]] = []
        self.words: dict[str, int] = {}
        self.getters: set[str] = set()
        """Properties that run code when they are read."""

    def rewrite(self) -> str:
        parser = Parser(_LANGUAGE)
        root = parser.parse(self._source).root_node
        if root.has_error:
            raise CannotRewrite("its syntax could not be read")
        try:
            self._visit(root, in_function=False)
        except RecursionError:
            raise CannotRewrite("it is nested too deeply") from None
        probed = self._insertions.applied()
        if parser.parse(probed).root_node.has_error:
            raise CannotRewrite("our probes did not fit into it")
        return probed.decode()

    def _line(self, node: Node) -> int:
        return self._insertions.line(node.start_byte)

    def _hit(self, node: Node) -> str:
        self.probes.append([*self._waiting, self._line(node)])
        self._waiting = []
        return f"{self._name}.hit({self._first_probe + len(self.probes) - 1})"

    def _visit(self, node: Node, in_function: bool) -> None:
        kind = node.type
        if kind in _CONSTANT:
            return
        if kind == "string" and is_a_word(word := text_of(node)[1:-1]) and "://" not in word:
            self.words.setdefault(word, self._line(node))
        elif kind == "setget" and node.child_by_field_name("get") and node.parent:
            self.getters.add(text_of(node.parent.child_by_field_name("name")))
        elif kind == "binary_operator" and in_function:
            self._comparison(node)
        elif kind == "body":
            self._body(node)
            return
        elif kind in _CONDITIONAL and (condition := node.child_by_field_name("condition")):
            self._insertions.wrap(condition, f" {self._hit(node)} and (", ")")
        elif kind == "match_statement" and (value := node.child_by_field_name("value")):
            self._insertions.wrap(value, " (", f") if {self._hit(node)} else null")
        first = len(self.probes)
        for child in node.named_children:
            self._visit(child, in_function)
        if kind in _FUNCTIONS and len(self.probes) > first and kind != "lambda":
            name = text_of(node.child_by_field_name("name")) or kind.removesuffix("_body")
            name = "_init" if kind == "constructor_definition" else name
            self.functions.append((name, self.probes[first][0], self._insertions.line(node.end_byte - 1)))

    def _body(self, body: Node) -> None:
        previous: list[int] | None = None
        for statement in body.named_children:
            is_text = statement.named_child_count and statement.named_children[0].type == "string"
            if statement.type in _SIMPLE and not (is_text and statement.type == "expression_statement"):
                self._insertions.wrap(statement, f"{self._hit(statement)}; ")
                previous = self.probes[-1]
            elif statement.type == "for_statement":
                (self._waiting if previous is None else previous).append(self._line(statement))
                previous = None
            elif statement.type != "comment":
                previous = None
            self._visit(statement, in_function=True)
        self._waiting = []

    def _comparison(self, node: Node) -> None:
        left, operator, right = (text_of(node.child_by_field_name(name)) for name in ("left", "op", "right"))
        plain = all(_PLAIN_OPERAND.fullmatch(each) and each not in _NO_VALUES for each in (left, right))
        before = self._source[max(0, node.start_byte - _NEIGHBOURHOOD) : node.start_byte]
        if (
            operator in _OPERATORS
            and plain
            and _BEFORE.search(before)
            and _AFTER.match(self._source, node.end_byte)
        ):
            site = self._first_site + len(self.sites)
            self.sites.append((self._line(node), _OPERATORS[operator]))
            self._insertions.wrap(node, f"({self._name}.compare({site}, {left}, {right}) and ", ")")
