"""Puts probes into a Lua file, line for line. With or without them, it has each key of a table noted as it is set."""

import codecs
import re
from functools import cache

import tree_sitter_lua
from tree_sitter import Language, Node, Parser

from playtroupe.drivers.instruments.insertions import CannotRewrite, Insertions
from playtroupe.drivers.instruments.plan import is_a_word

# A string's methods are within reach of any chunk, whatever globals it is given.
_OURS, _START = "_pt", 'local _pt=("").playtroupe;'
_LIBRARY = re.compile(
    r"(?:^|/)(?:libs?|librar(?:y|ies)|vendor|third_?party|3rd|deps|external|ext|lua_modules)/", re.I
)
_NOT_COUNTED = frozenset({"comment", "empty_statement", "label_statement", "hash_bang_line"})
_OPERATORS = {"==": "equal", "~=": "equal", **dict.fromkeys(("<", "<=", ">", ">="), "order")}
_NO_NUMBERS = frozenset({"nil", "true", "false", "string", "vararg_expression"})
_FUNCTIONS = frozenset({"function_declaration", "function_definition"})
_HOLDS_CODE = re.compile(rb"function|\[\s*[A-Za-z_]")


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_lua.language()))


def is_a_library(name: str) -> bool:
    return bool(_LIBRARY.search(name))


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


class Rewriter:
    def __init__(self, source: bytes, first: tuple[int, int] | None, is_main: bool) -> None:
        """`first` has the numbers of the file's first probe and first site, if it is to get any."""
        source = source.removeprefix(codecs.BOM_UTF8)
        self._source, self._first = b"--" + source[2:] if source.startswith(b"#!") else source, first
        self._start = f"{_START}{_OURS}.begin();" if is_main else _START
        self._insertions = Insertions(self._source)
        self.probes: list[list[int]] = []
        self.sites: list[tuple[int, str]] = []
        self.functions: list[tuple[str, int, int]] = []
        self.words: dict[str, int] = {}

    def unchanged(self) -> bytes:
        return self._start.encode() + self._source

    def rewrite(self) -> bytes:
        root = _parser().parse(self._source).root_node
        if root.has_error:
            raise CannotRewrite("it could not be parsed")
        waiting = [root]
        while waiting:
            self._visit(node := waiting.pop())
            if node.type != "table_constructor" or _HOLDS_CODE.search(node.text or b""):
                waiting += reversed(node.named_children)
        return self._start.encode() + self._insertions.applied()

    def _line(self, node: Node) -> int:
        return self._insertions.line(node.start_byte)

    def _visit(self, node: Node) -> None:
        kind = node.type
        if kind == "variable_list":
            for each in node.named_children:
                if each.type == "bracket_index_expression":
                    self._note_key(each.child_by_field_name("field"))
        elif kind == "field" and node.children[0].type == "[":
            self._note_key(node.child_by_field_name("name"))
        if not self._first:
            return
        if kind in ("block", "chunk"):
            self._count(node, self._first[0])
        elif kind == "binary_expression":
            self._compare(node, self._first[1])
        elif kind in _FUNCTIONS:
            name = _text(node.child_by_field_name("name")) or "function"
            self.functions.append((name, self._line(node), self._insertions.line(node.end_byte - 1)))
        elif kind == "string_content" and is_a_word(word := _text(node)):
            self.words.setdefault(word, self._line(node))

    def _note_key(self, key: Node | None) -> None:
        if key and key.type not in ("number", "string", "binary_expression", "unary_expression"):
            self._insertions.wrap(key, f"{_OURS}.key(", ")")

    def _count(self, block: Node, first: int) -> None:
        for statement in block.named_children:
            if statement.type not in _NOT_COUNTED:
                counter = f"{_OURS}[{first + len(self.probes) + 1}]"
                self._insertions.wrap(statement, f" {counter}={counter}+1;")
                self.probes.append([self._line(statement)])

    def _compare(self, node: Node, first: int) -> None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        kind = next((_OPERATORS[each.type] for each in node.children if each.type in _OPERATORS), None)
        if kind and left and right and not {left.type, right.type} & _NO_NUMBERS:
            site = first + len(self.sites) + 1
            self.sites.append((self._line(node), kind))
            self._insertions.wrap(left, f" {_OURS}.left({site},", ")")
            self._insertions.wrap(right, f" {_OURS}.right({site},", ")")
