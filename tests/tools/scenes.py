"""Heaps of known shapes, from the library's writer to each tool's answer."""

import json
import re

from support import AWKWARD, by_name, converted, expect, page_data, scene, tool, totals_agree

from heapdump.capture import find_dumps
from heapdump.decode import numbers_in


def why(name, label, offset=0):
    address = expect(rf"made (\w+) as {label}\n", scene(name).read_text())[1]
    return re.sub(r" 0x\w+", "", tool("why", hex(int(address, 16) + offset), scene(name)))


def test_totals_agree_with_the_statistics():
    for name in "links", "places", "tables", "names", "sweeping":
        totals_agree(scene(name))


def test_a_path_names_fields_indexes_and_guesses():
    answer = why("links", "guessed", 8)
    expect("is 8 bytes into guessed", answer)
    assert answer.splitlines()[1:] == [
        "root slots at", "-> top .items[1]", "-> struct pair [2].items[0]",
        "-> (plain) +24 (a guess)", "-> guessed"], answer


def test_weak_fields_and_garbage_keep_nothing():
    expect("it is garbage", why("links", "watched"))
    expect("it is garbage", why("links", "lost"))
    assert by_name(page_data(scene("links")))["struct pair"]["holders"] == [["top .items", 1]]


def test_a_weak_table_keeps_a_value_only_with_its_key():
    expect(r"top .next\n-> key .\(its value in a weak table\)\n-> value\n", why("tables", "value"))
    expect("it is garbage", why("tables", "of a dead key"))
    expect("it is garbage", why("tables", "of a dead table"))


def test_contents_appear_only_on_request():
    for name, wanted in ("links", False), ("contents", True):
        numbers = numbers_in(b"".join(find_dumps("", scene(name).read_bytes())[0].lines))
        assert (b"top secret" in bytes(number % 256 for number in numbers)) == wanted
        assert ("top secret text" in why(name, "secret")) == wanted


def test_any_address_is_described():
    expect("in heap radio", why("places", "packet"))
    expect("permanent\npermanent set\n", why("places", "sealed"))
    expect("in no object, but in 12288 bytes from: raw pages", why("places", "raw", 100))
    expect("outside Lull's memory", tool("why", "0x10", scene("places")))
    base = page_data(scene("places"))["banks"][1]["base"]
    expect("Lull's own tables", tool("why", base, scene("places")))


def test_the_map_accounts_for_every_byte():
    data = page_data(scene("places"))
    filled = [0] * (len(data["others"]) + len(data["types"]))
    for cell in (cell for bank in data["banks"] for cell in bank["cells"]):
        assert sum(size for _, size in cell["fill"]) == data["cellSize"]
        for filler, size in cell["fill"]:
            filled[filler] += size
    assert filled[len(data["others"]):] == [entry["size"] for entry in data["types"]]
    expect(f"{sum(filled)} total, .* {filled[0]} free, {filled[5]} overhead", data["summary"][1])


def test_names_survive_being_forgotten_and_spelt_again():
    types = by_name(page_data(scene("names")))
    assert {name: entry["size"] for name, entry in types.items()} == {
        f"kind {which}": 2 * (32 * (1 + which) + 16) for which in range(100)}


def test_what_the_sweep_has_yet_to_free_is_garbage():
    types = by_name(page_data(scene("sweeping")))
    assert types["struct pair"]["garbage"] and not types["struct pair"]["count"]
    assert types["newborn"]["count"] == 1


def test_type_names_stay_text():
    html = converted("page", scene("links")).read_text(encoding="utf-8")
    assert html.count("</script") == 2 and "<img" not in html and "<!--" not in html
    assert not re.search(r"https?:|\bsrc=\"|url\(", html)
    assert AWKWARD in by_name(page_data(scene("links")))
    assert AWKWARD in json.loads(converted("snapshot", scene("links")).read_text())["strings"]
    expect(r"\\x1b\[2J\\nü\n", tool("list", scene("links")))


def test_the_snapshot_has_each_object_and_edge():
    data = json.loads(converted("snapshot", scene("links")).read_text())
    nodes = [data["nodes"][at:at + 5] for at in range(0, len(data["nodes"]), 5)]
    edges, strings, found = iter(data["edges"]), data["strings"], set()
    for _, name, _, _, count in nodes:
        for _, kind, label, target in zip(range(count), edges, edges, edges):
            kind = data["snapshot"]["meta"]["edge_types"][0][kind]
            found.add((strings[name], kind, "" if kind == "element" else strings[label],
                       strings[nodes[target // 5][1]]))
    assert found >= {("top", "property", "items[1]", "struct pair"),
                     ("top", "weak", "watched", "watched"), ("(garbage)", "element", "", "lost"),
                     ("(plain)", "property", "+24 (a guess)", "guessed")}, found
    assert next(edges, None) is None and len({node[2] for node in nodes}) == len(nodes)
    assert sum(node[3] for node in nodes) == sum(
        entry["size"] + entry["garbage"] for entry in page_data(scene("links"))["types"])
