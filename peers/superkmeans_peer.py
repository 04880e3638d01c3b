"""SuperKMeans, flat and on all rows, with an iteration for each epoch and a centroid for each node.

It cannot be given its first centroids, and draws them from the rows.
"""

from typing import Any

import kmeans
import superkmeans
from job import Clock, Job, Trained
from threadpoolctl import threadpool_limits

# For each quantizer: what the columns must be a multiple of, and the most that it takes.
COLUMNS = {"f32": (1, 16384), "sq8": (1, 16384), "lvq4": (2, 16384), "rabitq": (8, 4096)}


def describe(_options: dict[str, Any], _device: int) -> dict[str, Any]:
    library = kmeans.with_blas(f"SuperKMeans {superkmeans.__version__}", "superkmeans.libs")
    # Its rotation and its first, full search would be scaled up with a sample of the steps.
    return {"facts": {"library": library}, "sample_steps": False, "assign": True}


def require_columns(job: Job, quantizer: str) -> None:
    multiple, most = COLUMNS[quantizer]
    if job.dims > most:
        raise NotImplementedError(f"takes at most {most} columns with {quantizer}")
    if job.dims % multiple:
        raise NotImplementedError(f"needs a multiple of {multiple} columns with {quantizer}")


def train(job: Job) -> Trained:
    kmeans.require_rows(job, job.nodes)
    require_columns(job, job.options["quantizer"])
    # It is quickest when it may rotate the rows in place, and the next run needs them as they are.
    rows = job.dense().copy()
    model = superkmeans.SuperKMeans(
        job.nodes,
        job.dims,
        hierarchical=False,
        quantizer=job.options["quantizer"],
        iters=len(job.radii),
        sampling_fraction=1.0,
        n_threads=job.threads,
        seed=job.seed,
        use_blas_only=job.options["search"] == "full",
        early_termination=False,
    )
    with threadpool_limits(job.threads):
        clock = Clock()
        rotated = model.train(rows, overwrite_input=True)
        clock.lap("steps")
        centroids = model.unrotate(rotated)
        clock.lap("download")
        # Unlike `assign`, this prunes and quantizes as an iteration does.
        bmus = model.assign_training_points(rows, rotated) if job.assign else None
    kmeans.require_all_iterations(job, len(model.iteration_stats))
    return Trained(centroids, clock.seconds, bmus=bmus)
