"""XPySom's own `train`, on NumPy or CuPy, with our radii."""

import importlib.metadata
from typing import Any

import numpy as np
import xpysom
from job import PLAIN_SOM, Clock, Job, Trained
from threadpoolctl import threadpool_limits

# It stores several matrices of rows x nodes for a chunk, and by default sizes the chunk without
# regard to the map. On a GPU fewer launches pay; on the CPU, staying in cache does.
GPU_SCORES, CPU_SCORES, LEAST_CHUNK = 1 << 28, 1 << 20, 64


def cupy_on(device: int) -> Any:
    import cupy

    try:
        cupy.cuda.Device(device).use()
    except cupy.cuda.runtime.CUDARuntimeError as error:
        raise NotImplementedError(f"finds no CUDA device {device}: {error}") from error
    return cupy


def describe(options: dict[str, Any], device: int) -> dict[str, Any]:
    library = f"XPySom {importlib.metadata.version('xpysom')}"
    if options["processor"] == "cpu":
        return {"facts": {"library": f"{library}; NumPy {np.__version__}"}}
    cupy = cupy_on(device)
    name = cupy.cuda.runtime.getDeviceProperties(device)["name"]
    name = name.decode() if isinstance(name, bytes) else name
    facts = {"library": f"{library}; CuPy {cupy.__version__}", "device": name}
    return {"facts": facts, "even_steps": True}


def new_som(job: Job, arrays: Any) -> Any:
    som = xpysom.XPySom(
        job.height,
        job.width,
        job.dims,
        std_coeff=job.sigma_per_radius,
        n_parallel=max((GPU_SCORES if job.on_gpu else CPU_SCORES) // job.nodes, LEAST_CHUNK),
        xp=arrays,
    )
    # This also gives the learning rate, which cancels in a batch update.
    som._decay_function = lambda _first, _last, epoch, _epochs: job.radii[epoch]
    return som


def end_steps_at_last_merge(som: Any, clock: Clock, epochs: int) -> None:
    merge, left = som._merge_updates, iter(range(epochs - 1, -1, -1))

    def counted() -> None:
        merge()
        if next(left) == 0:
            clock.lap("steps")
            del som._merge_updates  # its cycle would hold the device's memory into the next run

    som._merge_updates = counted


def train(job: Job) -> Trained:
    job.require(**PLAIN_SOM)
    arrays = cupy_on(job.device) if job.on_gpu else np
    rows, som = job.dense(), new_som(job, arrays)
    with threadpool_limits(job.threads), np.errstate(all="ignore"):
        clock = Clock(arrays.cuda.runtime.deviceSynchronize) if job.on_gpu else Clock()
        end_steps_at_last_merge(som, clock, len(job.radii))
        data = arrays.asarray(rows)
        som._weights = arrays.asarray(job.codebook.reshape(job.height, job.width, job.dims))
        clock.lap("upload")
        som.train(data, len(job.radii))
        clock.lap("download")
    return Trained(som.get_weights(), clock.seconds)
