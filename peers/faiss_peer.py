"""FAISS's k-means on all rows, with an iteration for each epoch and a centroid for each node."""

import importlib
from typing import Any

import kmeans
from job import Clock, Job, Trained

kmeans.choose_blas_kernels()
faiss = importlib.import_module("faiss")

LEAST_PRUNED_COLUMNS = 32


def describe(options: dict[str, Any], _device: int) -> dict[str, Any]:
    facts = {"library": kmeans.with_blas(f"FAISS {faiss.__version__}", "faiss_cpu.libs")}
    if options["search"] == "pruned":
        # Its rotation and its first, full search would be scaled up with a sample of the steps. And
        # it keeps to itself the labels that its search gives.
        return {"facts": facts, "sample_steps": False}
    return {"facts": facts, "even_steps": True, "assign": True}


def train(job: Job) -> Trained:
    kmeans.require_rows(job, job.nodes + 1)  # with as many as nodes, it only copies them
    pruned = job.options["search"] == "pruned"
    if pruned and job.dims < LEAST_PRUNED_COLUMNS:
        raise NotImplementedError(f"prunes only rows of {LEAST_PRUNED_COLUMNS} columns or more")
    data = job.dense()
    faiss.omp_set_num_threads(job.threads)
    faiss.cvar.distance_compute_blas_query_bs = job.options["block_rows"]
    model = (faiss.SuperKmeans if pruned else faiss.Kmeans)(
        job.dims,
        job.nodes,
        niter=len(job.radii),
        seed=job.seed,
        min_points_per_centroid=1,
        max_points_per_centroid=job.rows,
        check_input_data_for_NaNs=False,
        early_stop_threshold=-1,  # at 0, it stops when the objective repeats
    )
    clock = Clock()
    model.train(data, init_centroids=None if pruned else job.codebook)
    clock.lap("steps")
    kmeans.require_all_iterations(job, len(model.iteration_stats))
    # Each iteration searches this index, which is left holding the last centroids.
    bmus = model.index.search(data, 1)[1] if job.assign else None
    return Trained(model.centroids, clock.seconds, bmus=bmus)
