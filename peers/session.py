"""One request, answered by an adapter: a module with `describe(options, device)` and `train(job)`."""

import importlib
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from job import Job


def restart_peak_memory() -> None:
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")


def peak_memory() -> dict[str, int]:
    found = re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return {"host": 1024 * int(found[1])} if found else {}


def answer(name: str, request: dict[str, Any]) -> dict[str, Any]:
    adapter = importlib.import_module(name)
    description: dict[str, Any] = adapter.describe(request["options"], request["device"])
    facts = description["facts"]
    if request["request"] == "describe":
        return {"sample_steps": True, **description}

    job = Job(request)
    restart_peak_memory()
    trained = adapter.train(job)
    codebook = np.ascontiguousarray(trained.codebook, dtype=np.float32).reshape(job.nodes, job.dims)
    np.save(Path(request["output"], "codebook.npy"), codebook)
    if trained.bmus is not None:
        np.save(Path(request["output"], "bmus.npy"), trained.bmus.astype(np.int32).reshape(-1))
    device = {"device": trained.device_bytes} if trained.device_bytes else {}
    kernel = {"kernel": trained.kernel} if trained.kernel else {}
    return {
        "seconds": trained.seconds,
        "form": "sparse" if trained.sparse else "dense",
        "facts": {**facts, **kernel, "threads": job.threads},
        "peak_bytes": {**peak_memory(), **device},
    }
