"""Parses the part of C in which a plan's `STATE` is written for a compiled game. Nothing here runs it."""

import re
from typing import Any

Tree = tuple[Any, ...]
"""What it is, and then its parts."""
_TOKEN = re.compile(
    r"""0[xX][\da-fA-F]+|\d+\.\d*|\d+|\w+(?:::\w+)?|"[^"\\]*"|'(?:[^'\\]|\\[0nt])'|->|&&|\|\||<<|>>|[=!<>]=|\S"""
)
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
_BINDING = {sign: level for level, signs in enumerate(_LEVELS, 1) for sign in signs.split()}
_WORDS = {"true": True, "false": False, "NULL": 0, "nullptr": 0}
_ESCAPES = {r"\0": "\0", r"\n": "\n", r"\t": "\t"}
_MOST_TOKENS = 200


class Unreadable(Exception):
    """Why an expression has no value."""


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens: list[str] = ["", *reversed(_TOKEN.findall(text))]
        if len(self._tokens) > _MOST_TOKENS:
            raise Unreadable("it is too long")

    def _takes(self, *signs: str) -> str:
        return self._tokens.pop() if self._tokens[-1] in signs else ""

    def _unexpected(self) -> Unreadable:
        return Unreadable(f"it is not an expression that can be read: unexpected {self._tokens[-1] or 'end'}")

    def _closed(self, tree: Tree, sign: str) -> Tree:
        if not self._takes(sign):
            raise self._unexpected()
        return tree

    def _name(self) -> str:
        if not self._tokens[-1].replace("::", "").isidentifier():
            raise self._unexpected()
        return self._tokens.pop()

    def whole(self) -> Tree:
        tree = self._choice()
        if self._tokens[-1]:
            raise self._unexpected()
        return tree

    def _choice(self) -> Tree:
        tree = self._binary(1)
        return (
            ("choice", tree, self._closed(self._choice(), ":"), self._choice()) if self._takes("?") else tree
        )

    def _binary(self, least: int) -> Tree:
        tree = self._unary()
        while (level := _BINDING.get(self._tokens[-1], 0)) >= least:
            tree = ("binary", self._tokens.pop(), tree, self._binary(level + 1))
        return tree

    def _unary(self) -> Tree:
        if sign := self._takes("-", "!", "~", "*"):
            return ("unary", sign, self._unary())
        tree = self._atom()
        while sign := self._takes(".", "->", "["):
            if sign == "[":
                tree = self._closed(self._subscript(tree), "]")
            else:
                tree = ("field", tree, self._name())
                if tree[2] in ("size", "length") and self._takes("("):
                    tree = self._closed(("call", "len", tree[1]), ")")
        return tree

    def _subscript(self, tree: Tree) -> Tree:
        first = ("constant", 0) if self._tokens[-1] == ":" else self._choice()
        return ("slice", tree, first, self._choice()) if self._takes(":") else ("index", tree, first)

    def _atom(self) -> Tree:
        if self._takes("("):
            return self._closed(self._choice(), ")")
        if (constant := _constant(self._tokens[-1])) is not None:
            self._tokens.pop()
            return ("constant", constant)
        name = self._name()
        if not self._takes("("):
            return ("name", name)
        arguments = [self._choice()]
        while self._takes(","):
            arguments.append(self._choice())
        return self._closed(("call", name, *arguments), ")")


def _constant(token: str) -> float | str | None:
    if re.fullmatch(r"0[xX][\da-fA-F]{1,16}", token):
        return int(token, 16)
    if re.fullmatch(r"\d{1,20}(\.\d*)?", token):
        return float(token) if "." in token else int(token)
    if len(token) > 1 and token[0] == '"':
        return token[1:-1]
    if len(token) > 1 and token[0] == "'":
        return ord(_ESCAPES.get(token[1:-1], token[1]))
    return _WORDS.get(token)


def parsed(text: str) -> Tree:
    return _Parser(text).whole()


def names_in(text: str) -> set[str]:
    """Less those of fields."""
    return set(re.findall(r"\b[^\W\d]\w*", re.sub(r'(?:\.|->) *\w+|"[^"]*"', "", text))) - _WORDS.keys()
