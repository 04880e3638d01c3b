"""FlashLib's `flash_kmeans`, with an iteration for each epoch and a centroid for each node."""

import importlib.metadata
import sys
from typing import Any

import flash
import flashlib
import on_torch
import torch
from flashlib._optional import has_cutedsl
from job import Job, Trained

BACKENDS = {"Triton": "triton", "CuTe": "cutedsl", "PyTorch": "torch"}
# Up to here its CuTe kernel runs, and its quicker Triton kernel if the columns are a power of two.
MOST_SHORT_COLUMNS = 512
HOPPER = 9


def has_cute(device: int) -> bool:
    return bool(has_cutedsl() and torch.cuda.get_device_capability(device)[0] >= HOPPER)


def describe(options: dict[str, Any], device: int) -> dict[str, Any]:
    facts = on_torch.facts(f"FlashLib {flashlib.__version__}", options, device)
    cute = options["processor"] == "gpu" and has_cute(device)
    if options["path"] == "cute" and not cute:
        raise NotImplementedError("needs nvidia-cutlass-dsl, and Hopper or later, for `path: cute`")
    if cute:
        facts["library"] += f"; CuTe DSL {importlib.metadata.version('nvidia-cutlass-dsl')}"
    return {"facts": facts, "sample_steps": False, "assign": True}


def cute_has_run() -> bool:
    """Its CuTe path falls back to Triton without a word. A launch leaves its tensors in a cache,
    which is emptied here, since it would keep the rows of every run on the card.
    """
    launched = False
    for name, module in list(sys.modules.items()):
        if name.startswith("flashlib.primitives.kmeans.cutedsl."):
            cache = vars(module).get("_dlpack_cache", {})
            launched |= bool(cache)
            cache.clear()
    return launched


def lloyd(job: Job, path: str, rows: Any, centroids: Any, iterations: int) -> flash.Clusters:
    tiles = {"use_heuristic": job.options["tiles"] == "table"} if path == "Triton" else {}
    labels, last, made = flashlib.flash_kmeans(
        rows,
        job.nodes,
        max_iters=iterations,
        tol=0.0,
        init_centroids=centroids,
        backend=BACKENDS[path],
        **tiles,
    )
    return flash.Clusters(labels, last, made)


def path_taken(path: str) -> str:
    if path != "CuTe" or cute_has_run():
        return path
    # Blackwell's kernel leaves no such trace.
    on_hopper = torch.cuda.get_device_capability()[0] == HOPPER
    return "Triton in place of CuTe" if on_hopper else "CuTe or Triton"


def settings(job: Job) -> list[flash.Setting]:
    aligned = flash.aligned(job.dims)
    if not job.on_gpu:
        return [flash.Setting("PyTorch", aligned)]
    short = aligned <= MOST_SHORT_COLUMNS
    widths = sorted({aligned, 1 << (aligned - 1).bit_length() if short else aligned})
    paths = {"triton": ["Triton"], "cute": ["CuTe"], "fastest": ["Triton"]}[job.options["path"]]
    suits_cute = short and job.options["precision"] != "float32" and has_cute(job.device)
    if job.options["path"] == "fastest" and suits_cute:
        paths.append("CuTe")
    return [flash.Setting(path, columns) for path in paths for columns in widths]


def train(job: Job) -> Trained:
    return flash.train(job, lloyd, settings(job), path_taken)
