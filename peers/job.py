"""A train job as the adapters want it: arrays in memory, a radius for each epoch, and a clock."""

import mmap
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

PLAIN_SOM = {"grid": "rect", "toroid": False, "kernel": "gaussian", "cutoff": False}


def resident(path: str) -> NDArray[Any]:
    """Maps the file and touches each page, so that reading it is over before the clock starts."""
    array: NDArray[Any] = np.asarray(np.load(path, mmap_mode="c"))
    array.reshape(-1).view(np.uint8)[:: mmap.PAGESIZE].sum()
    return array


@dataclass(frozen=True)
class DataFiles:
    dims: int
    values: str
    columns: str | None = None
    row_starts: str | None = None


@lru_cache(maxsize=1)
def load_dense(files: DataFiles, rows: int) -> NDArray[np.float32]:
    if files.row_starts is None or files.columns is None:
        return resident(files.values)[:rows]
    starts = resident(files.row_starts)[: rows + 1]
    row_of_entry = np.repeat(np.arange(rows), np.diff(starts))
    # Filled, not np.zeros: its untouched pages would all be one page of memory, always in cache.
    dense = np.full((rows, files.dims), 0, dtype=np.float32)
    stored = slice(starts[-1])
    dense[row_of_entry, resident(files.columns)[stored]] = resident(files.values)[stored]
    return dense


def default_threads() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return int(asked) if asked.isdigit() and int(asked) > 0 else len(os.sched_getaffinity(0))


class Job:
    def __init__(self, request: dict[str, Any]) -> None:
        self.som: dict[str, Any] = request["som"]
        self.options: dict[str, Any] = request["options"]
        self.require(algorithm="batch", metric="euclidean")
        data = request["data"]
        self.files = DataFiles(
            data["dims"], data["values"], data.get("columns"), data.get("row_starts")
        )
        self.rows: int = data["rows"]
        self.dims: int = data["dims"]
        self.width: int = request["map"][0]
        self.height: int = request["map"][1]
        self.nodes = self.width * self.height
        self.codebook: NDArray[np.float32] = np.load(request["codebook"]).reshape(self.nodes, -1)
        self.device: int = request["device"]
        self.on_gpu = self.options.get("processor") == "gpu"
        self.threads: int = self.options.get("threads") or default_threads()
        self.seed: int = self.som["seed"] % 2**31  # the packages take a C int
        self.assign: bool = request.get("assign", False)
        self.radii = self.spread_radii(request.get("sample_steps", self.som["epochs"]))
        # The packages write the Gaussian as exp(-d^2 / 2 sigma^2).
        self.sigma_per_radius: float = self.som["width"] / 2**0.5

    def radius(self, epoch: int) -> float:
        first, last = self.som["radius"]
        share = epoch / max(self.som["epochs"] - 1, 1)
        if self.som["decay"] == "bell":
            return float(first * (last / first) ** (share * share))
        if self.som["decay"] == "exponential":
            return float(first * (last / first) ** share)
        return float(first + (last - first) * share)

    def spread_radii(self, count: int) -> list[float]:
        last = self.som["epochs"] - 1
        return [self.radius(index * last // max(count - 1, 1)) for index in range(count)]

    def require(self, **settings: object) -> None:
        for key, value in settings.items():
            if self.som[key] != value:
                raise NotImplementedError(f"trains only with {key}: {str(value).lower()}")

    def require_room(self, available: int, where: str) -> None:
        needed = 4 * self.rows * self.dims
        if needed > available:
            raise NotImplementedError(
                f"needs {needed / 1e9:.0f} GB for dense rows, and {where} {available / 1e9:.0f}"
            )

    def dense(self) -> NDArray[np.float32]:
        if self.files.row_starts:
            self.require_room(mmap.PAGESIZE * os.sysconf("SC_PHYS_PAGES"), "the host has")
        return load_dense(self.files, self.rows)


class Clock:
    """Deals the time since its start to the protocol's phases. `wait` drains a GPU's queue."""

    def __init__(self, wait: Callable[[], object] = lambda: None) -> None:
        self.seconds: dict[str, float] = {}
        self.wait = wait
        wait()
        self.last = time.perf_counter()

    def lap(self, phase: str) -> None:
        self.wait()
        now = time.perf_counter()
        self.seconds[phase] = self.seconds.get(phase, 0) + now - self.last
        self.last = now


@dataclass
class Trained:
    codebook: NDArray[np.float32]
    seconds: dict[str, float]
    sparse: bool = False
    device_bytes: int = 0
    kernel: str | None = None
    bmus: NDArray[Any] | None = None  # each row's node in `codebook`, if the job has `assign`
