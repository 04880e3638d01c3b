"""fastersom's own `fit`, with our radii, and timed without its closing pass that labels the rows."""

from dataclasses import dataclass
from typing import Any

import fastersom
import on_torch
import torch
from job import PLAIN_SOM, Clock, Job, Trained

# On the CPU it stores a batch's scores. Its default batch suits small maps only.
SCORES_A_THREAD = 1 << 19
LEAST_BATCH, MOST_BATCH = 128, 1 << 16
# By its own figures, cuBLAS can beat its fused kernels only on longer rows than these.
MOST_SURELY_FUSED_COLUMNS = 128


@dataclass(frozen=True)
class Setting:
    fused: bool
    batch_rows: int | None  # None for its default


def describe(options: dict[str, Any], device: int) -> dict[str, Any]:
    facts = on_torch.facts(f"fastersom {fastersom.__version__}", options, device)
    return {"facts": facts, "assign": True}


def batches(job: Job, fused: bool) -> list[int | None]:
    """Its default, and all the rows if they fit. The bytes for a row are as it reckons them."""
    if "batch_rows" in job.options:
        return [job.options["batch_rows"]]
    if not job.on_gpu:
        return [min(max(job.threads * SCORES_A_THREAD // job.nodes, LEAST_BATCH), MOST_BATCH)]
    row_bytes = 16 * (job.dims + 16) if fused else 8 * (job.nodes + job.dims)
    default = (1 << 26) // job.dims if fused else (1 << 28) // job.nodes
    fits = job.rows * row_bytes <= on_torch.free_bytes() // 2
    return [None, job.rows] if fits and default < job.rows else [None]


def settings(job: Job) -> list[Setting]:
    in_doubt = job.on_gpu and job.dims > MOST_SURELY_FUSED_COLUMNS
    kinds = [True, False] if in_doubt else [True]
    if "fused" in job.options:
        kinds = [job.options["fused"]]
    return [Setting(fused, rows) for fused in kinds for rows in batches(job, fused)]


def timed_som(
    job: Job, clock: Clock, weights: Any, setting: Setting, radii: list[float], labels: bool
) -> Any:
    sigmas = iter([job.sigma_per_radius * radius for radius in radii])

    class Timed(fastersom.SOM):  # type: ignore[misc]
        def _batch_size_for(self, data: Any, kernel: Any) -> Any:
            size = super()._batch_size_for(data, kernel)
            self.ran_as = f"{kernel or 'unfused'}, batches of {min(size, job.rows)} rows"
            if "steps" not in clock.seconds:  # the closing pass asks too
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
            return super()._bmus(*arguments, **keywords) if labels else (torch.empty(0), None)

    return Timed(
        job.height,
        job.width,
        n_epochs=len(radii),
        init=weights,
        device=weights.device,
        batch_size=setting.batch_rows,
        fused=setting.fused,
    )


def train(job: Job) -> Trained:
    job.require(**PLAIN_SOM)
    data, weights, uploading = on_torch.upload(job)

    def attempt(setting: Setting, epochs: int) -> dict[str, float]:
        clock = on_torch.new_clock(job)
        timed_som(job, clock, weights, setting, job.spread_radii(epochs), False).fit(data)
        return clock.seconds

    best = on_torch.best_setting(job, lambda: settings(job), attempt)
    clock = on_torch.new_clock(job)
    som = timed_som(job, clock, weights, best, job.radii, job.assign).fit(data)
    return Trained(
        som.weights_,
        uploading | clock.seconds,
        device_bytes=on_torch.peak_bytes(job),
        kernel=som.ran_as if job.on_gpu else None,
        bmus=som.labels_ if job.assign else None,
    )
