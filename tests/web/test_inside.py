"""A page's own code: which files count, and what the probes in them report."""

import base64
import gzip
import hashlib
import json
from pathlib import Path

import pytest

from playtroupe.drivers.instruments.javascript.scripts import is_own_source
from playtroupe.drivers.instruments.javascript.source_maps import SourceMap
from playtroupe.drivers.web.keyboard import keys_named_in
from playtroupe.evidence.session import Inside
from playtroupe.model.actions import Key, Text, Use
from playtroupe.model.code.signals import COUNT_BITS
from playtroupe.model.code.source import file_and_line, position
from tests.support import need

GAME = """let gold = 0;
function dig() {
  gold += 1;
  if (gold > 5) {
    win();
  }
}
"""
DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


def lines_run(web, seen):
    code = web.driver.code(None)
    places = (file_and_line(where) for hit in seen.signals.hits for where in code.probes[hit >> COUNT_BITS])
    return {(Path(code.files[file].path).name, line) for file, line in places}


def digits(number):
    value, text = abs(number) << 1 | (number < 0), ""
    while value > 31:
        text, value = text + DIGITS[32 | value & 31], value >> 5
    return text + DIGITS[value]


def bundled(pieces, sources):
    """One line of code and its map. A piece is some code, and the source and line that it came from."""
    segments, before, column = [], (0, 0, 1), 0
    for code, source, line in pieces:
        now = (column, source, line)
        segments.append("".join(digits(a - b) for a, b in zip(now, before, strict=True)) + "A")
        before, column = now, column + len(code.encode("utf-16-le")) // 2
    fields = {
        "sources": list(sources),
        "sourcesContent": list(sources.values()),
        "mappings": ",".join(segments),
    }
    return "".join(code for code, *_ in pieces), json.dumps(fields)


def test_own_scripts_count_and_libraries_do_not(web):
    body = """<button onclick=dig()>Dig</button><script src=jquery-3.7.js></script><script src=game.js?v=2></script>
        <script src=packed.js></script><script type=text/template>not ( code</script>
        <script>function win() {
          import("./later.js")
        }</script><script>dig()</script>"""
    files = {"game.js": GAME, "jquery-3.7.js": "var $ = 1;", "later.js": "export const a = 1;"}
    session = web.open(body, files | {"packed.js": "var a=1;" * 900}, inside=Inside.SIGNALS)
    code = web.driver.code(None)
    assert {Path(file.path).name: file.lines for file in code.files} == {
        "index.html": (4, 5),
        "game.js": (1, 3, 4, 5),
        "later.js": (1,),
        "packed.js": (),
    }
    assert "packed.js (it is minified and has no source map" in str(code.left_out[0])
    assert lines_run(web, session.latest) == {
        ("game.js", 1),
        ("game.js", 3),
        ("game.js", 4),
        ("index.html", 5),
    }
    signals = session.act(Use("Dig")).signals
    assert (signals.variables["gold"], [each.gap for each in signals.distances]) == (2, [-3])
    assert web.again().latest.signals is None


def test_a_word_that_is_typed_is_seen_being_compared(web):
    body = (
        "<input id=i autofocus><script>i.onchange = () => { if (i.value === 'mellon') i.remove(); }</script>"
    )
    (compared,) = web.open(body, inside=Inside.SIGNALS).act(Text("friend")).signals.comparisons
    assert (compared.ours, compared.theirs) == ("friend", ("mellon",))


def test_a_bundle_is_read_through_its_map_and_an_error_keeps_its_site(web):
    sources = {"../node_modules/engine/index.js": "engine", "../src/game.ts": "one\ntwo\nboom\nfour"}
    pieces = [
        (f"var e='{'é🙂' * 200}';function f(){{return 1}}", 0, 1),
        ("let n=0;", 1, 1),
        ("onkeydown=()=>{", 1, 1),
        ("++n>1&&", 1, 2),
        ("null.boom", 1, 3),
        ("};", 1, 4),
    ]
    text, source_map = bundled(pieces, sources)
    files = {"app.js": f"{text}\n//# sourceMappingURL=app.map", "app.map": source_map}
    session = web.open("Press<script src=app.js></script>", files, inside=Inside.FAILURES)
    assert [(file.path, file.lines) for file in web.driver.code(None).files] == [("src/game.ts", (1, 2, 3))]
    assert lines_run(web, session.act(Key("a"))) == {("game.ts", 2)}
    seen, plain = session.act(Key("a")), web.again()
    assert [(each.path, each.line, each.source) for each in seen.signals.failures] == [
        ("src/game.ts", 3, "boom")
    ]
    assert [plain.act(Key("a")) for _ in range(2)][1].errors[0].site == seen.errors[0].site
    assert seen.errors[0].site.count(":") == 2


def test_a_map_counts_columns_in_utf_16():
    text, source_map = bundled([("'🙂é';", 0, 1), ("go()", 0, 7)], {"a.js": ""})
    start = text.encode().index(b"go")
    origins = SourceMap(source_map, text, lambda _: True)
    assert (origins.at(start - 1), origins.at(start)) == (position(0, 1), position(0, 7))


@pytest.mark.parametrize("damaged", ["{", '{"sources": ["a.js"]}', '{"sources": ["a.js"], "mappings": "A!"}'])
def test_a_damaged_map_is_refused(damaged):
    with pytest.raises(ValueError):
        SourceMap(damaged, "go()", lambda _: True)


def test_an_index_map_is_read_section_by_section():
    first, one = bundled([("go();", 0, 3)], {"a.js": ""})
    second, two = bundled([("lib();", 0, 1), ("stop();", 1, 9)], {"node_modules/b.js": "", "c.js": ""})
    offsets = [{"line": 1, "column": 0}, {"line": 1, "column": len(first)}]
    sections = [{"offset": at, "map": json.loads(each)} for at, each in zip(offsets, (one, two), strict=True)]
    text = f"//\n{first}{second}"
    origins = SourceMap(json.dumps({"sections": sections}), text, is_own_source)
    assert {number: name for number, (name, _) in origins.sources.items()} == {0: "a.js", 2: "c.js"}
    assert [origins.at(text.index(word)) for word in ("//", "go", "lib", "stop")] == [
        *(0, position(0, 3)),
        *(0, position(2, 9)),
    ]


def names(parts):
    return {Path(getattr(each, "path", None) or each.name).name for each in parts}


def test_a_games_own_lib_folder_counts_and_what_is_taken_for_a_library_is_named(web):
    files = {
        "src/lib/dice.js": "/* Copyright us */\nlet sides = 6;",
        "lib/rules.js": GAME + "gold = 0;\n" * 100,
        "lib/rot.js": "if (typeof define == 'function' && define.amd) define([]);",
        "zz.min.js": "var z = 1;",
    }
    web.open("".join(f"<script src={name}></script>" for name in files), files, inside=Inside.SIGNALS)
    code = web.driver.code(None)
    assert names(code.files) == {"dice.js", "rules.js"} and not code.left_out
    assert {Path(each).name for each in code.libraries} == {"rot.js", "zz.min.js"}


def test_scripts_that_a_page_adds_later_are_counted_or_else_left_out(web):
    loader = """function add(address) {
      document.head.append(Object.assign(document.createElement("script"), { src: address }));
    }
    let level = 1;
    next.onclick = () => add("levels/cave" + level++ + ".js");
    other.onclick = () => add(atob("c2VjcmV0Lmpz"));"""
    files = {
        "js/loader.js": loader,
        "levels/cave1.js": GAME,
        "levels/cave2.js": "win();",
        "secret.js": "var s = 1;",
    }
    body = "<button id=next>Next</button><button id=other>Other</button><script src=js/loader.js></script>"
    session = web.open(body, files, inside=Inside.SIGNALS)
    assert names(web.driver.code(None).files) == {"loader.js", "cave1.js", "cave2.js"}
    assert ("cave1.js", 1) in lines_run(web, session.act(Use("Next")))
    assert names(session.act(Use("Other")).signals.left_out) == {"secret.js"}


def test_the_scripts_of_a_page_that_play_goes_on_to_are_counted(web):
    second = f"""<script>{GAME}</script><script src="more.js"></script><a href="index.html">Back</a>"""
    body = """<a href="cave.html">Play</a><!-- <script src="old.js"></script> --><script>let menu = 1;</script>"""
    session = web.open(
        body, {"cave.html": second, "more.js": "dig();", "old.js": GAME}, inside=Inside.SIGNALS
    )
    assert [Path(file.path).name for file in web.driver.code(None).files] == [
        "index.html",
        "cave.html",
        "more.js",
    ]
    assert {("cave.html", 3), ("more.js", 1)} <= lines_run(web, session.act(Use("Play")))
    assert lines_run(web, session.act(Use("Back"))) == {("index.html", 1)}


WASM = bytes.fromhex("0061736d01000000")
PACKED = json.dumps("var gold = 0;" * 30)


@pytest.mark.parametrize(
    ("script", "part"),
    [
        ("WebAssembly.instantiateStreaming(fetch('game.wasm'))", "game.wasm"),
        ("WebAssembly.instantiateStreaming(fetch(['game', 'wasm'].join('.')))", "game.wasm"),
        (f"new WebAssembly.Module(new Uint8Array({list(WASM)}))", "a WebAssembly module"),
        (f"new Function({PACKED})()", "index.html"),
        (
            f"const s = document.createElement('script'); s.text = {PACKED}; document.body.append(s)",
            "index.html",
        ),
        ("new Worker('rules.js')", "rules.js"),
        ("import('./engine.min.js')", "engine.min.js"),
        ("import('./main.js')", "main.js"),
    ],
    ids=["wasm", "computed wasm", "inline wasm", "function", "element", "worker", "minified", "no map"],
)
def test_what_a_small_loader_starts_outweighs_it(script, part, web):
    files = {"game.wasm": WASM, "rules.js": GAME, "engine.min.js": "var a = 1;" * 50}
    files["main.js"] = f"// node_modules/engine/index.js\n{GAME}"
    session = web.open(f"Loading<script>{script}</script>", files, inside=Inside.SIGNALS)
    code = web.driver.code(None)
    (left_out,) = {*code.left_out, *session.latest.signals.left_out}
    assert Path(left_out.name).name == part and left_out.lines > code.lines == 1


def test_a_library_that_the_config_names_is_no_part_of_the_game(web, monkeypatch):
    site = web.driver._site
    monkeypatch.setattr(site, "options", site.options.model_copy(update={"libraries": ("phys*",)}))
    body = "Go<script src=physics.js></script><script>fetch('physics.wasm')</script>"
    session = web.open(body, {"physics.wasm": WASM, "physics.js": "var a=1;" * 900}, inside=Inside.SIGNALS)
    assert not web.driver.code(None).left_out and not session.latest.signals.left_out


def test_a_script_with_an_integrity_hash_is_measured_and_a_wrong_hash_still_blocks(web):
    def hashed(text):
        return f"sha384-{base64.b64encode(hashlib.sha384(text.encode()).digest()).decode()}"

    files = {
        "game.js": GAME,
        "later.js": "document.body.append('Later');",
        "bad.js": "document.body.append('Bad');",
    }
    files["adds.js"] = f"""const s = document.createElement("script");
        s.src = "later.js"; s.integrity = "{hashed(files["later.js"])}"; document.head.append(s);"""
    body = f"""<script src=game.js integrity="{hashed(GAME)}"></script><script src=adds.js></script>
        <script src=bad.js integrity="{hashed("other")}"></script>"""
    seen = web.open(body, files, inside=Inside.SIGNALS).latest
    assert seen.text.split() == ["Later"] and {("game.js", 1), ("later.js", 1)} <= lines_run(web, seen)


def test_functions_and_scripts_that_go_to_a_worker_run_there(web):
    body = """<script src=shared.js></script><script>
    function think(n) { if (n > 1) return n * 2; }
    const source = `importScripts("${new URL("shared.js", location)}"); postMessage((${think})(twice(3)))`;
    new Worker(URL.createObjectURL(new Blob([source]))).onmessage = (event) => document.body.append(event.data);
    document.body.append(think.toString().length, " ");
    </script><script>"use strict"; try { undeclared = 1; } catch { document.body.append("strict "); }</script>"""
    files = {"shared.js": "function twice(n) { return n > 0 ? 2 * n : 0; }"}
    assert web.open(body, files, inside=Inside.SIGNALS).latest.text.split() == ["46", "strict", "12"]


def test_a_compressed_file_that_the_page_unpacks_itself_is_served_as_it_is(project):
    need("chromium")
    project.write("level.json.gz", gzip.compress(b'{"name": "Caves"}'))
    project.write("extra.js.gz", gzip.compress(b"window.extra = 'of gold'"))
    project.write(
        "index.html",
        """<script src=extra.js.gz></script><button>Go</button><script>fetch("level.json.gz")
        .then((reply) => new Response(reply.body.pipeThrough(new DecompressionStream("gzip"))).json())
        .then((level) => document.body.append(level.name, " ", extra))</script>""",
    )
    ran = project.run(".", "--goal", "Caves of gold", actions=2)
    assert (ran.code, ran.json["findings"], len(ran.json["routes"])) == (0, [], 1)


def test_the_keys_that_a_listener_names():
    source = "e => { if (e.code == 'KeyE' || e.key === 'f' || e.keyCode == 82) use(); switch (e.which) { case 37: } }"
    assert keys_named_in(source) == ["e", "f", "r", "Left"]
    assert keys_named_in("switch (tile) { case 37: }") == []
    table = "onkeydown = (e) => go({38: 0,\n 40: 2, ArrowLeft: 3}[e.which] ?? held[39])"
    assert keys_named_in(table) == ["Up", "Down", "Left", "Right"]
