"""The worker for one peer: serve.py NAME (docs/peers.md).

It needs nothing but the standard library, so that a missing package skips the peer's cells.
"""

import importlib
import json
import sys
from typing import Any

ADAPTERS = {
    "fastersom": "fastersom_peer",
    "xpysom": "xpysom_peer",
    "somoclu": "somoclu_peer",
    "sklearn-lloyd": "lloyd_peer",
    "superkmeans": "superkmeans_peer",
    "faiss": "faiss_peer",
    "flashlib": "flashlib_peer",
    "flash-kmeans": "flashkmeans_peer",
}


def answer(name: str, request: dict[str, Any]) -> dict[str, Any]:
    try:
        reply: dict[str, Any] = importlib.import_module("session").answer(ADAPTERS[name], request)
    except ImportError as error:
        return {"status": "unsupported", "reason": f"{error}; run `make peers`"}
    except NotImplementedError as error:
        return {"status": "unsupported", "reason": f"{name} {error}"}
    except Exception as error:  # noqa: BLE001 - whatever the package raises is the cell's reason
        return {"status": "failed", "reason": f"{type(error).__name__}: {error}"}
    return {"status": "ok", "sources": reply["facts"]["library"], **reply}


def main() -> None:
    if len(sys.argv) != 2 or sys.argv[1] not in ADAPTERS:
        sys.exit(f"usage: serve.py {'|'.join(ADAPTERS)}")
    replies, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        print(json.dumps(answer(sys.argv[1], json.loads(line))), file=replies, flush=True)


if __name__ == "__main__":
    main()
