"""Flash-KMeans's `batch_kmeans_Euclid`, with an iteration for each epoch and a centroid for each node."""

from typing import Any

import flash
import flash_kmeans
import on_torch
from flash_kmeans.torch_fallback import batch_kmeans_Euclid_torch_native
from job import Job, Trained


def describe(options: dict[str, Any], device: int) -> dict[str, Any]:
    facts = on_torch.facts(f"Flash-KMeans {flash_kmeans.__version__}", options, device)
    fell_back = flash_kmeans.batch_kmeans_Euclid is batch_kmeans_Euclid_torch_native
    if options["processor"] == "gpu" and fell_back:
        raise NotImplementedError("cannot load its Triton kernels")
    return {"facts": facts, "sample_steps": False, "assign": True}


def lloyd(job: Job, path: str, rows: Any, centroids: Any, iterations: int) -> flash.Clusters:
    keys = {"max_iters": iterations, "tol": 0.0, "init_centroids": centroids}
    if path == "Triton":
        by_table = job.options["tiles"] == "table"
        found = flash_kmeans.batch_kmeans_Euclid(rows, job.nodes, use_heuristic=by_table, **keys)
    else:
        found = batch_kmeans_Euclid_torch_native(rows, job.nodes, **keys)
    labels, last, made = found
    return flash.Clusters(labels, last, made)


def train(job: Job) -> Trained:
    path = "Triton" if job.on_gpu else "PyTorch"
    return flash.train(job, lloyd, [flash.Setting(path, flash.aligned(job.dims))])
