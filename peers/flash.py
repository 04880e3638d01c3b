"""What FlashLib's k-means and Flash-KMeans share. Both are given the rows in the job's precision,
with columns of zeros added where that is faster. Those change no distance.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import kmeans
import on_torch
import torch
from job import Job, Trained

# Their sums take 256 whole rows in one Triton block, which may hold 2^20 values.
MOST_COLUMNS = 4096
# Triton reads a row in wide loads only if its length is a multiple of this.
ALIGNED_COLUMNS = 16


@dataclass(frozen=True)
class Setting:
    path: str
    columns: int


@dataclass
class Clusters:
    labels: Any  # by the centroids that the last iteration started from
    centroids: Any
    iterations: int


# Takes the job, a path, the rows, the first centroids, which it may overwrite, and the iterations.
Lloyd = Callable[[Job, str, Any, Any, int], Clusters]


def aligned(columns: int) -> int:
    return -(-columns // ALIGNED_COLUMNS) * ALIGNED_COLUMNS


def converted(job: Job, values: Any, columns: int, *, copy: bool) -> Any:
    """As a batch of one problem."""
    precision = getattr(torch, job.options["precision"])
    if columns == job.dims:
        return values.to(precision, copy=copy)[None]
    padded = values.new_empty((1, len(values), columns), dtype=precision)
    padded[0, :, : job.dims] = values
    padded[0, :, job.dims :] = 0
    return padded


def train(
    job: Job, lloyd: Lloyd, settings: list[Setting], path_taken: Callable[[str], str] = str
) -> Trained:
    """`path_taken` is asked after each run, off the clock, what ran for the path asked for."""
    if job.on_gpu and job.dims > MOST_COLUMNS:
        raise NotImplementedError(f"takes at most {MOST_COLUMNS} columns")
    data, first, uploading = on_torch.upload(job)

    def cluster(setting: Setting, iterations: int) -> tuple[Any, Clusters, dict[str, float], str]:
        clock = on_torch.new_clock(job)
        rows = converted(job, data, setting.columns, copy=False)
        centroids = converted(job, first, setting.columns, copy=True)
        clock.lap("prepare")
        found = lloyd(job, setting.path, rows, centroids, iterations)
        clock.lap("steps")
        return rows, found, clock.seconds, path_taken(setting.path)

    best = on_torch.best_setting(job, lambda: settings, lambda *given: cluster(*given)[2])
    rows, found, seconds, path = cluster(best, len(job.radii))
    clock = on_torch.new_clock(job)
    codebook = found.centroids[0, :, : job.dims].float().cpu().numpy()
    clock.lap("download")
    kmeans.require_all_iterations(job, found.iterations)
    used = on_torch.peak_bytes(job)
    last = lloyd(job, best.path, rows, found.centroids.clone(), 1) if job.assign else None
    path_taken(best.path)
    return Trained(
        codebook,
        uploading | seconds | clock.seconds,
        device_bytes=used,
        kernel=f"{path}, {job.options['precision']}, {best.columns} columns",
        bmus=last.labels.cpu().numpy() if last else None,
    )
