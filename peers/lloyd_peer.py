"""scikit-learn's Lloyd iteration, once an epoch, with a centroid for each node.

It is no SOM, but does a SOM's search and sums. KMeans.fit would stop when the labels settle, and
add a copy of the data and a last search, so the iteration is called as KMeans calls it.
"""

from typing import Any

import kmeans
import numpy as np
import sklearn
from job import Clock, Job, Trained
from sklearn.cluster._k_means_lloyd import lloyd_iter_chunked_dense
from threadpoolctl import threadpool_limits


def describe(_options: dict[str, Any], _device: int) -> dict[str, Any]:
    library = kmeans.with_blas(f"scikit-learn {sklearn.__version__}", "scipy.libs")
    return {"facts": {"library": library}, "even_steps": True, "assign": True}


def train(job: Job) -> Trained:
    kmeans.require_rows(job, job.nodes)
    data = job.dense()
    with threadpool_limits(1, user_api="blas"):
        clock = Clock()
        centres, moved = job.codebook, np.empty_like(job.codebook)
        weights, labels = np.ones(job.rows, np.float32), np.full(job.rows, -1, np.int32)
        counts, shifts = np.zeros(job.nodes, np.float32), np.zeros(job.nodes, np.float32)
        clock.lap("prepare")
        for _ in job.radii:
            lloyd_iter_chunked_dense(
                data, weights, centres, moved, counts, labels, shifts, job.threads
            )
            centres, moved = moved, centres
        clock.lap("steps")
        if job.assign:
            lloyd_iter_chunked_dense(
                data, weights, centres, moved, counts, labels, shifts, job.threads, False
            )
    return Trained(centres, clock.seconds, bmus=labels if job.assign else None)
