"""Lists stored cells that are older than their variant's sources, and exits 1 if there are any.

`make stale` runs it as: stale.py build/obj/provenance.h RESULT_FOLDER...
It reads the hashes that make computes, so it needs no toolchain and no GPU.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from serve import ADAPTERS, adapter_digest


def current_hashes(header: Path) -> dict[str, str]:
    built = re.findall(r'SOM_SOURCES_(\w+) "(\w+)"', header.read_text())
    hashes = {name.replace("_", "-"): digest for name, digest in built}
    return hashes | {name: adapter_digest(name) for name in ADAPTERS}


def latest_results(folder: Path) -> dict[str, Any]:
    """A report shows the last line for a key, and passes over torn ones."""
    lines = {}
    for text in (folder / "cells.jsonl").read_text(errors="replace").splitlines():
        with suppress(json.JSONDecodeError):
            line = json.loads(text)
            if line["status"] != "skipped":
                lines[line["key"]] = line
    return lines


def keys_of(experiment: dict[str, Any]) -> Iterator[str]:
    for group in experiment["groups"]:
        for point in group["points"]:
            for kind in ("cells", "shards"):
                for keys in point.get(kind, {}).values():
                    yield from keys


def is_stale(line: dict[str, Any], hashes: dict[str, str]) -> bool:
    """`sources` is the variant's hash, then an engine's or a peer's packages', joined by +."""
    made_from = [line["variant"], line["params"].get("engine")]
    stored = line["provenance"].get("sources", "").split("+")
    return any(name in hashes and hashes[name] != then for name, then in zip(made_from, stored))


def main(header: str, *folders: str) -> int:
    hashes = current_hashes(Path(header))
    stale: Counter[str] = Counter()
    for folder in map(Path, folders):
        lines = latest_results(folder)
        for experiment in json.loads((folder / "run.json").read_text())["experiments"]:
            for key in sorted(set(keys_of(experiment)) & lines.keys()):
                if is_stale(lines[key], hashes):
                    stale[f"{folder}: {experiment['name']}: {lines[key]['variant']}"] += 1
    for where, count in sorted(stale.items()):
        print(f"{where}: {count} older than the sources")
    if not stale:
        print("no stored cell is older than its variant's sources")
    return int(bool(stale))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
