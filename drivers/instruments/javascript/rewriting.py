"""Puts probes into JavaScript or TypeScript. It only inserts, and no line break, so traces keep their lines."""

import json
import re
from typing import Any

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from playtroupe.drivers.instruments.insertions import CannotRewrite, Insertions, text_of
from playtroupe.drivers.instruments.javascript.catches import report_catches
from playtroupe.drivers.instruments.javascript.names import FUNCTIONS, Names
from playtroupe.drivers.instruments.javascript.source_maps import SourceMap
from playtroupe.drivers.instruments.plan import is_a_word

JAVASCRIPT = Language(tree_sitter_javascript.language())
_TYPESCRIPT = {
    **dict.fromkeys((".ts", ".mts", ".cts"), Language(tree_sitter_typescript.language_typescript())),
    ".tsx": Language(tree_sitter_typescript.language_tsx()),
}
_TYPES = frozenset(
    "ambient_declaration function_signature import_alias interface_declaration type_alias_declaration"
    " type_annotation type_arguments type_parameters".split()
)
_LISTS = frozenset({"program", "statement_block", "switch_case", "switch_default"})
_LOOPS = frozenset({"for_statement", "for_in_statement", "while_statement", "do_statement"})
_NEVER_RUN = (
    frozenset(
        "comment hash_bang_line empty_statement import_statement function_declaration"
        " generator_function_declaration".split()
    )
    | _TYPES
)
_DECLARATIONS = frozenset({"lexical_declaration", "variable_declaration"})
_LITERALS = frozenset({"string", "number", "regex"})
_NO_VALUES = frozenset({"null", "undefined", "true", "false", "private_property_identifier", "super"})
_OPERATORS = {
    **dict.fromkeys(("==", "===", "!=", "!==", "in"), "equal"),
    **dict.fromkeys(("<", "<=", ">", ">="), "order"),
}
_METHODS = {
    **dict.fromkeys(("has", "get", "hasOwnProperty"), "equal"),
    **dict.fromkeys(("includes", "indexOf", "startsWith", "endsWith"), "part"),
    **dict.fromkeys(("test", "exec", "match"), "pattern"),
}
_READING_NUMBERS = frozenset({"parseInt", "parseFloat", "Number", "isNaN"})
_EVALUATING = frozenset(
    {"eval", "Script", "compileFunction", "runInContext", "runInNewContext", "runInThisContext"}
)
_SPEAKING = (b"console.", b"require", b"process.stdout")
_LINES_OF_A_MAIN_FUNCTION = 15
# A minifier joins statements into these.
_JOINED = frozenset({"expression_statement", "return_statement", "sequence_expression", *_DECLARATIONS})
_FIELD = re.compile(r"this\.(\w+) ?=")
# `node/agent/text.cjs` takes out what lies between these. The space keeps a slash before it from making `//`.
_MARKS = (" /*<$*/", "/*$>*/")
_HOOKS, _HOOKS_OF_STATE = "vcalrse", "nmo"
# The depth of an object that goes by its class's name, so that any variable of that name comes first.
_OF_A_CLASS = 50


class _Rewriter:
    """With a source map, a line is a position in the map's sources, and 0 is none of the game's."""

    def __init__(
        self,
        source: bytes,
        key: str,
        origins: SourceMap | None,
        is_typed: bool,
        page: bytes | None,
        wanted: frozenset[str] | None,
    ) -> None:
        self._key, self._origins, self._page = key, origins, page
        self.insertions = Insertions(source) if is_typed else Insertions(source, _MARKS)
        self._wrap = self.insertions.wrap
        self._names = None if wanted is None else Names(wanted, self.insertions, key, self._name, is_typed)
        self.probes: list[list[int]] = []
        self.sites: list[tuple[int, str]] = []
        self.functions: list[tuple[str, int, int]] = []
        self.words: dict[str, int] = {}
        self.classes: list[str] = []
        self.fields: set[str] = set()
        self._class: Node | None = None
        self._counted: set[int] = set()
        self._declared: dict[tuple[str, str], tuple[int, str]] = {}

    def _line(self, node: Node, end: bool = False) -> int:
        if not self._origins:
            return self.insertions.line(node.end_byte - 1 if end else node.start_byte)
        return self._origins.at(node.end_byte - 1) if end else self._origins.first_in(*node.byte_range)

    def _is_own(self, node: Node) -> bool:
        return not self._origins or self._origins.has_own_code(*node.byte_range)

    def _name(self, node: Node | None) -> str:
        return (node and self._origins and self._origins.name_at(node.start_byte)) or text_of(node)

    def _lines(self, statement: Node) -> list[int]:
        parts = statement.named_children if self._origins and statement.type in _JOINED else ()
        return [self._line(statement), *(line for part in parts for line in self._lines(part))]

    def _counter(self, *lines: int) -> str:
        self.probes.append(sorted(set(lines) - {0}))
        self._counted.update(lines)
        return f"$h_{self._key}[{len(self.probes) - 1}]++"

    def _branch(self, node: Node) -> None:
        """In a bundle, it may have been an `if` with a line of its own."""
        inner = node.named_children[0] if node.type == "parenthesized_expression" else node
        lines = set(self._lines(inner)) - self._counted if self._origins else ()
        self._wrap(node, f"({self._counter(*lines)},", ")")

    def _site(self, node: Node, kind: str) -> int:
        self.sites.append((self._line(node), kind))
        return len(self.sites) - 1

    def _hook(self, hook: str, site: int, node: Node, more: str = "") -> None:
        self._wrap(node, f" ${hook}_{self._key}({site},(", f"){more})")

    def _pair(self, first: Node, second: Node, kind: str) -> None:
        if {first.type, second.type} & _NO_VALUES or second.type == "spread_element":
            return
        for value, other in ((first, second), (second, first)):
            if other.type in _LITERALS and "\n" not in (literal := text_of(other)):
                if value.type not in _LITERALS and not text_of(value).startswith("typeof"):
                    self._hook("c", self._site(value, kind), value, f",{literal}")
                return
        site = self._site(first, kind)
        self._hook("l", site, first)
        self._hook("r", site, second)

    def visit(self, node: Node, keeps_variables: bool = True, speaking: bool = False) -> None:
        kind = node.type
        if not self._is_own(node):
            return
        if kind in _LISTS:
            self._statements(node, keeps_variables)
        elif kind == "string":
            word = text_of(node)[1:-1]
            if not speaking and is_a_word(word):
                self.words.setdefault(word, self._line(node))
            return
        elif kind == "import_statement" or kind in _TYPES:
            return
        elif kind == "enum_body":
            return  # Its values must stay constants.
        elif kind == "call_expression":
            speaking = self._call(node)
        elif kind in FUNCTIONS:
            keeps_variables, speaking = self._function(node), False
        elif handle := _HANDLERS.get(kind):
            handle(self, node)
        # Only a function's own block keeps its variables: the blocks within it come and go.
        keeps = keeps_variables and kind in FUNCTIONS
        for child in node.named_children:
            if child.named_child_count or child.type == "statement_block":
                self.visit(child, keeps, speaking)

    def _statements(self, node: Node, keeps_variables: bool) -> None:
        is_case = node.type.startswith("switch")
        in_prologue, after = not is_case, 0
        is_of_a_page = self._page is not None and node.type == "program"
        scripts: list[list[Node]] = []
        for statement in node.children_by_field_name("body") if is_case else node.named_children:
            kind = statement.type
            if kind in ("comment", "hash_bang_line", "empty_statement"):
                continue
            if is_of_a_page and b"<script" in (self._page or b"")[after : statement.start_byte].lower():
                in_prologue = True
            after = statement.end_byte
            if kind == "export_statement":
                inner = statement.child_by_field_name("declaration") or statement.child_by_field_name("value")
                kind = inner.type if inner else "import_statement"
            else:
                inner = statement
            if in_prologue and kind == "expression_statement" and statement.children[0].type == "string":
                continue
            if in_prologue and is_of_a_page:
                self._wrap(statement, self._idle_hooks())
            if in_prologue:
                scripts.append([])
            if scripts:
                scripts[-1].append(statement)
            in_prologue = False
            if kind in _NEVER_RUN or inner is None or not self._is_own(statement):
                continue
            readers = self._readers(inner) if keeps_variables and kind in _DECLARATIONS else ""
            self._wrap(statement, f"{self._counter(*self._lines(statement))};", readers)
        for statements in scripts:
            self._hand_over_names(node, statements)

    def _hand_over_names(self, block: Node, statements: list[Node]) -> None:
        if not self._names:
            return
        if block.parent is None:
            self._names.of_script(statements)
        elif block.parent.type in FUNCTIONS:
            name = self._function_name(block.parent)[1]
            self._names.of_function(block.parent, name, statements)
            if name == "constructor" and (body := block.parent.parent) and body.parent:
                self._names.of_constructor(self._function_name(body.parent)[1], statements[0])
            elif name[:1].isupper() and block.parent.type.startswith("function"):
                self._names.of_constructor(name, statements[0])

    def _idle_hooks(self) -> str:
        """A page's script may be run in a worker or a worklet too, where no agent has defined any."""
        letters = _HOOKS + _HOOKS_OF_STATE if self._names else _HOOKS
        hooks = ",".join(f"${hook}_{self._key}:(_,v)=>v" for hook in letters)
        return f"globalThis.$h_{self._key}||Object.assign(globalThis,{{$h_{self._key}:[],{hooks}}});"

    def _readers(self, declaration: Node) -> str:
        readers, can_be_set = "", declaration.children[0].type != "const"
        for each in declaration.named_children:
            name, value = each.child_by_field_name("name"), each.child_by_field_name("value")
            is_code = value and (value.type in FUNCTIONS or text_of(value).startswith("require("))
            if name and name.type == "identifier" and not is_code and self._line(name):
                scope, depth = self._scope_of(name)
                readers += self._reader(self._name(name), text_of(name), scope, depth, can_be_set)
        return readers

    def _reader(self, name: str, value: str, scope: str, depth: int, can_be_set: bool = False) -> str:
        setter = f",$=>{value}=$" if can_be_set and value != "$" else ""
        return f";$v_{self._key}({json.dumps(name)},()=>{value},{json.dumps(scope)},{depth}{setter});"

    def _scope_of(self, variable: Node) -> tuple[str, int]:
        """The name of its function, if any, made unique in the file, and how many functions it lies in."""
        functions, node = [], variable.parent
        while node:
            if node.type in FUNCTIONS:
                functions.append(node)
            node = node.parent
        scope = re.sub(r"\W", "", self._function_name(functions[0])[1]) if functions else ""
        identity = functions[0].start_byte if functions else 0, text_of(variable)
        if self._declared.setdefault((scope, self._name(variable)), identity) != identity:
            scope = f"{scope or 'line'}_{self.insertions.line(variable.start_byte)}"
        return scope, len(functions)

    def _function_name(self, node: Node) -> tuple[Node | None, str]:
        assert node.parent
        owners = (
            node.child_by_field_name("name"),
            *map(node.parent.child_by_field_name, ("name", "key", "left")),
        )
        owner = next(filter(None, owners), None)
        return owner, self._name(owner).rpartition(".")[2].strip("\"'")

    def _try(self, node: Node) -> None:
        """A page cannot end, so only Node's agent is told what a handler takes."""
        if self._page is None:
            report_catches(node, self.insertions, self._key)

    def _function(self, node: Node) -> bool:
        """Returns whether its variables are likely to last: it waits, loops or is long."""
        parent, body = node.parent, node.child_by_field_name("body")
        assert parent and body
        owner, name = self._function_name(node)
        first, last = self._line(node), self._line(node, end=True)
        if name == "constructor":
            owner, name = self._class, self._name(self._class)
        if name.isidentifier():
            opening = (
                body.named_children[0] if body.type == "statement_block" and body.named_children else body
            )
            self.functions.append((name, self._line(opening), last))
            if parent.type == "pair" or parent.type == "object":
                self.words.setdefault(name, first)
        if body.type != "statement_block":
            self._wrap(body, f"({self._counter(self._line(body))},", ")")
        elif name[:1].isupper() and b"this." in (body.text or b"") and node.type != "arrow_function":
            # The newest instance of a class goes by the class's name, whether or not a variable holds it.
            self.classes.append(text_of(owner))
            self.insertions.put(body.end_byte - 1, self._reader(name, "this", "new", _OF_A_CLASS))
        loops = any(each.type in ("while_statement", "do_statement") for each in body.named_children)
        is_long = last - first >= _LINES_OF_A_MAIN_FUNCTION and any(
            word in (body.text or b"") for word in (b"=>", b"function")
        )
        return node.children[0].type == "async" or loops or is_long

    def _note_class(self, node: Node) -> None:
        self._class = node.child_by_field_name("name")
        self.classes.append(text_of(self._class))
        self.fields.update(_FIELD.findall(text_of(node)))
        if self._names:
            self._names.of_class(node, self._function_name(node)[1])

    def _as_block(self, body: Node | None, after: str = "") -> None:
        if body and body.type != "statement_block":
            self._wrap(body, f"{{{self._counter(*self._lines(body))};", f"}}{after}")
        elif body:
            self._wrap(body, "", after)

    def _if(self, node: Node) -> None:
        otherwise = node.child_by_field_name("alternative")
        self._as_block(
            node.child_by_field_name("consequence"), "" if otherwise else f"else{{{self._counter()}}}"
        )
        if otherwise:
            self._as_block(next(each for each in otherwise.named_children if each.type != "comment"))

    def _loop(self, node: Node) -> None:
        self._as_block(node.child_by_field_name("body"))

    def _ternary(self, node: Node) -> None:
        for branch in filter(None, map(node.child_by_field_name, ("consequence", "alternative"))):
            self._branch(branch)

    def _switch(self, node: Node) -> None:
        subject, body = node.child_by_field_name("value"), node.child_by_field_name("body")
        assert subject and body
        site = self._site(subject, "equal")
        self._hook("l", site, next(each for each in subject.named_children if each.type != "comment"))
        for value in filter(None, (case.child_by_field_name("value") for case in body.named_children)):
            self._hook("s", self._site(value, "equal"), value, f",{site}")

    def _binary(self, node: Node) -> None:
        left, operator, right = map(node.child_by_field_name, ("left", "operator", "right"))
        assert left and operator and right
        if operator.type in ("&&", "||"):
            self._branch(right)
        elif kind := _OPERATORS.get(operator.type):
            owner = left.child_by_field_name("object")
            if (
                owner
                and right.type == "number"
                and text_of(left).endswith(".length")
                and owner.type == "identifier"
            ):
                site = self._site(left, "length")
                self._wrap(left, f"($c_{self._key}({site},{text_of(owner)},{text_of(right)}),", ")")
            self._pair(left, right, kind)

    def _subscript(self, node: Node) -> None:
        """Only a lookup in a named table: the others are mostly cells of a board."""
        table, index = node.child_by_field_name("object"), node.child_by_field_name("index")
        is_a_name = index and index.type not in (*_LITERALS, "binary_expression") and len(text_of(index)) > 2
        if table and index and table.type == "identifier" and is_a_name:
            self._hook("c", self._site(index, "equal"), index, f",{text_of(table)}")

    def _evaluation(self, node: Node) -> None:
        """Code that the game holds as text has no probes, so the agent is shown it, and told whether `eval` gets it."""
        function = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        arguments = node.child_by_field_name("arguments")
        if not (function and arguments and arguments.type == "arguments"):
            return
        # The last word, so that `window.eval` and `(0, eval)` are known too.
        while function.type != "call_expression" and function.named_children:
            function = function.named_children[-1]
        name = text_of(function) if function.type.endswith("identifier") else ""
        values = [each for each in arguments.named_children if each.type != "comment"]
        if values and (name == "Function" or name in _EVALUATING):
            text = values[-1] if name == "Function" else values[0]
            if text.type != "spread_element":
                self._hook("e", 1 if name == "eval" else 0, text)

    def _call(self, node: Node) -> bool:
        """Returns whether it prints or imports, so that its strings are no words to type."""
        function, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        assert function and arguments
        self._evaluation(node)
        first = next((each for each in arguments.named_children if each.type != "comment"), None)
        if first and arguments.type == "arguments" and first.type != "spread_element":
            owner = function.child_by_field_name("object") if function.type == "member_expression" else None
            name = text_of(function.child_by_field_name("property") if owner else function)
            if name in _READING_NUMBERS:
                self._hook("c", self._site(first, "number"), first)
            elif owner and name == "catch" and self._page is None:
                self._hook("k", 0, first)
            elif owner and name in _METHODS and "?." not in text_of(function):
                self._pair(owner, first, _METHODS[name])
        return (function.text or b"").startswith(_SPEAKING)


_HANDLERS = {
    **dict.fromkeys(_LOOPS, _Rewriter._loop),
    **dict.fromkeys(("class", "class_declaration", "abstract_class_declaration"), _Rewriter._note_class),
    "new_expression": _Rewriter._evaluation,
    "if_statement": _Rewriter._if,
    "try_statement": _Rewriter._try,
    "ternary_expression": _Rewriter._ternary,
    "switch_statement": _Rewriter._switch,
    "binary_expression": _Rewriter._binary,
    "subscript_expression": _Rewriter._subscript,
}


def rewrite(
    text: str,
    key: str,
    origins: SourceMap | None,
    *,
    suffix: str,
    page: str | None,
    wanted: frozenset[str] | None = None,
) -> dict[str, Any]:
    """The probed text and what is known of the file. `key` makes the names of its hooks its own.

    `page` is None outside a browser. Unless it is empty, it holds the text at the same offsets, and gets the
    probes in its place. `wanted` are the words of a plan's `STATE`, if there is one.
    """
    source = text.encode(errors="replace")
    within = None if page is None else page.encode(errors="replace")
    parser = Parser(_TYPESCRIPT.get(suffix, JAVASCRIPT))
    rewriter = _Rewriter(source, key, origins, suffix in _TYPESCRIPT, within, wanted)
    root = parser.parse(source).root_node
    if root.has_error:
        raise CannotRewrite("its syntax could not be read")
    try:
        rewriter.visit(root)
    except RecursionError:
        raise CannotRewrite("it is nested too deeply") from None
    probed = rewriter.insertions.applied()
    if parser.parse(probed).root_node.has_error:
        raise CannotRewrite("our probes did not fit into it")
    return {
        "probed": rewriter.insertions.applied(within).decode(),
        "shifts": rewriter.insertions.shifts(),
        "fields": sorted(rewriter.fields),
        "probes": rewriter.probes,
        "sites": rewriter.sites,
        "functions": rewriter.functions,
        "words": list(rewriter.words.items()),
        "classes": rewriter.classes,
    }
