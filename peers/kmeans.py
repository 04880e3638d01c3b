"""What the k-means adapters share."""

import os
import re
from pathlib import Path

from job import Job
from threadpoolctl import threadpool_info

# OpenBLAS's sets of kernels for x86, best first, with the CPU flags that each needs.
BLAS_KERNELS = {
    "SkylakeX": {"avx512f", "avx512cd", "avx512bw", "avx512dq", "avx512vl"},
    "Haswell": {"avx2", "fma"},
}


def choose_blas_kernels() -> None:
    """For an OpenBLAS that is yet to be loaded, unless the user has chosen.

    An old release goes by the CPU's model, and gives one that it does not know kernels without AVX.
    """
    flags = set(re.findall(r"\w+", Path("/proc/cpuinfo").read_text()))
    suited = [name for name, needed in BLAS_KERNELS.items() if needed <= flags]
    if suited and not os.environ.get("OPENBLAS_CORETYPE"):
        os.environ["OPENBLAS_CORETYPE"] = suited[0]


def with_blas(package: str, folder: str) -> str:
    """`package`, and the kernels of the OpenBLAS that a wheel put in `folder`, if there is one."""
    for library in threadpool_info():
        if (
            library["internal_api"] == "openblas"
            and Path(library["filepath"]).parent.name == folder
        ):
            return f"{package} on OpenBLAS {library['version']} for {library['architecture']}"
    return package


def require_rows(job: Job, least: int) -> None:
    if job.rows < least:
        raise NotImplementedError(f"needs at least {least} rows for {job.nodes} nodes")


def require_all_iterations(job: Job, made: int) -> None:
    if made != len(job.radii):
        raise RuntimeError(f"it made {made} of {len(job.radii)} iterations")
