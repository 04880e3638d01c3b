"""A worker whose nodes are known to be right or wrong: assigning_worker.py [WORD...]

It needs only the standard library, and data whose rows are all different. Its map is the first
rows, with node 1 a copy of node 0. It gives each row its best node, and the later one in a tie.

  wrong=N   the last N rows get the node that is furthest from them
  node=K    the last row gets K
  silent    it does not offer `assign`
  forgets   it offers `assign`, and writes no file
"""

import ast
import json
import math
import sys
import time
from array import array
from pathlib import Path
from typing import Any

WORDS = dict(word.partition("=")[::2] for word in sys.argv[1:])


def save(path: Path, values: "array[Any]") -> None:
    kind = "<f4" if values.typecode == "f" else "<i4"
    header = repr({"descr": kind, "fortran_order": False, "shape": (len(values),)}).ljust(117)
    path.write_bytes(b"\x93NUMPY\1\0\x76\0" + header.encode() + b"\n" + values.tobytes())


def load_rows(path: str) -> list["array[float]"]:
    content = Path(path).read_bytes()
    start = content.index(b"\n", 10) + 1
    rows, dims = ast.literal_eval(content[10:start].decode())["shape"]
    values = array("f", content[start:])
    return [values[row * dims : (row + 1) * dims] for row in range(rows)]


def node_for(row: "array[float]", nodes: list["array[float]"], wrong: bool) -> int:
    choose = max if wrong else min
    return choose(reversed(range(len(nodes))), key=lambda node: math.dist(row, nodes[node]))


def train(job: dict[str, Any]) -> dict[str, Any]:
    start = time.perf_counter()
    time.sleep(0.01 * job["som"]["epochs"])
    rows = load_rows(job["data"]["values"])
    nodes = [rows[0], *rows[: math.prod(job["map"]) - 1]]
    save(Path(job["output"], "codebook.npy"), sum(nodes, array("f")))
    if job.get("assign") and "forgets" not in WORDS:
        right = len(rows) - int(WORDS.get("wrong", 0))
        bmus = array("i", (node_for(row, nodes, index >= right) for index, row in enumerate(rows)))
        bmus[-1] = int(WORDS.get("node", bmus[-1]))
        save(Path(job["output"], "bmus.npy"), bmus)
    return {"status": "ok", "seconds": {"steps": time.perf_counter() - start}}


for line in sys.stdin:
    with Path("jobs").open("a") as jobs:
        jobs.write(line)
    request = json.loads(line)
    described = {"status": "ok"} if "silent" in WORDS else {"status": "ok", "assign": True}
    print(json.dumps(train(request) if request["request"] == "train" else described), flush=True)
