"""fastersom's own `fit`, with our radii, and timed without its closing pass that labels the rows."""

from typing import Any

import fastersom
import torch
from job import PLAIN_SOM, Clock, Job, Trained

# On the CPU it stores a batch's scores. Its default batch suits small maps only.
SCORES_A_THREAD = 1 << 19
LEAST_BATCH, MOST_BATCH = 128, 1 << 16


def describe(options: dict[str, Any], device: int) -> dict[str, Any]:
    facts = {"library": f"fastersom {fastersom.__version__}; PyTorch {torch.__version__}"}
    if options["processor"] == "cpu":
        return {"facts": facts, "assign": True}
    if device >= torch.cuda.device_count():
        raise NotImplementedError(f"finds no CUDA device {device}")
    return {"facts": {**facts, "device": torch.cuda.get_device_name(device)}, "assign": True}


def timed_som(job: Job, clock: Clock, weights: Any) -> Any:
    sigmas = iter([job.sigma_per_radius * radius for radius in job.radii])

    class Timed(fastersom.SOM):  # type: ignore[misc]
        def _batch_size_for(self, data: Any, kernel: Any) -> Any:
            self.kernel_used = kernel or "unfused"
            size = super()._batch_size_for(data, kernel)
            clock.lap("prepare")
            return size

        def _smooth(self, values: Any, sigma: float) -> Any:
            return super()._smooth(values, next(sigmas))

        def _set_weights(self, weights: Any) -> None:
            clock.lap("steps")
            super()._set_weights(weights)
            clock.lap("download")

        def _bmus(self, *arguments: Any, **keywords: Any) -> Any:
            # The closing pass searches as an epoch does.
            return super()._bmus(*arguments, **keywords) if job.assign else (torch.empty(0), None)

    batch = min(max(job.threads * SCORES_A_THREAD // job.nodes, LEAST_BATCH), MOST_BATCH)
    return Timed(
        job.height,
        job.width,
        n_epochs=len(job.radii),
        init=weights,
        device=weights.device,
        batch_size=None if job.on_gpu else batch,
    )


def train(job: Job) -> Trained:
    job.require(**PLAIN_SOM)
    torch.set_flush_denormal(not job.on_gpu)  # before its threads start, which copy the mode
    torch.set_num_threads(job.threads)
    device = torch.device("cuda", job.device) if job.on_gpu else torch.device("cpu")
    rows = torch.from_numpy(job.dense())
    if job.on_gpu:
        torch.cuda.set_device(device)
        torch.cuda.synchronize()
        torch.cuda.reset_peak_memory_stats()
    clock = Clock(torch.cuda.synchronize) if job.on_gpu else Clock()
    data, weights = rows.to(device), torch.from_numpy(job.codebook).to(device)
    clock.lap("upload")
    som = timed_som(job, clock, weights).fit(data)
    used = torch.cuda.max_memory_allocated() if job.on_gpu else 0
    bmus = som.labels_ if job.assign else None
    return Trained(
        som.weights_, clock.seconds, device_bytes=used, kernel=som.kernel_used, bmus=bmus
    )
