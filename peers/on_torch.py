"""What the adapters of PyTorch packages share: the device, the upload, and the choice of settings."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import torch
import tuning
from job import Clock, Job
from tuning import Attempt, Setting

chosen: dict[tuple[Any, ...], Any] = {}  # for the last problem alone


def facts(package: str, options: dict[str, Any], device: int) -> dict[str, str]:
    found = {"library": f"{package}; PyTorch {torch.__version__}"}
    if options["processor"] == "cpu":
        return found
    if device >= torch.cuda.device_count():
        raise NotImplementedError(f"finds no CUDA device {device}")
    card = torch.cuda.get_device_properties(device)
    if hasattr(card, "pci_bus_id"):
        found["bus"] = f"{card.pci_domain_id:04X}:{card.pci_bus_id:02X}:{card.pci_device_id:02X}.0"
    return {**found, "device": card.name}


def new_clock(job: Job) -> Clock:
    return Clock(torch.cuda.synchronize) if job.on_gpu else Clock()


def free_bytes() -> int:
    cached = torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
    return int(torch.cuda.mem_get_info()[0] + cached)


def upload(job: Job) -> tuple[Any, Any, dict[str, float]]:
    """The rows and the first codebook on the job's device, and the seconds that this took."""
    torch.set_flush_denormal(not job.on_gpu)  # before its threads start, which copy the mode
    torch.set_num_threads(job.threads)
    device = torch.device("cuda", job.device) if job.on_gpu else torch.device("cpu")
    if job.on_gpu:
        torch.cuda.set_device(device)
        job.require_room(torch.cuda.get_device_properties(device).total_memory, "the card has")
    rows = torch.from_numpy(job.dense())
    clock = new_clock(job)
    data, codebook = rows.to(device), torch.from_numpy(job.codebook).to(device)
    clock.lap("upload")
    return data, codebook, clock.seconds


def best_setting(
    job: Job, settings: Callable[[], Sequence[Setting]], attempt: Attempt[Setting]
) -> Setting:
    """They are tried in a problem's first job, which the harness never times."""

    def attempt_within_memory(setting: Setting, epochs: int) -> dict[str, float]:
        try:
            return attempt(setting, epochs)
        except torch.OutOfMemoryError as error:
            raise MemoryError from error

    problem = (job.files, job.rows, job.width, job.height, json.dumps(job.options))
    if problem not in chosen:
        chosen.clear()
        chosen[problem] = tuning.fastest(settings(), attempt_within_memory, job.som["epochs"])
        if job.on_gpu:
            torch.cuda.empty_cache()  # other workers share the card
    if job.on_gpu:
        torch.cuda.reset_peak_memory_stats()
    setting: Setting = chosen[problem]
    return setting


def peak_bytes(job: Job) -> int:
    return int(torch.cuda.max_memory_allocated()) if job.on_gpu else 0
