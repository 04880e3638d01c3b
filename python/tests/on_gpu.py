"""The package and the library on an NVIDIA GPU. Only `ci/gpu-check library` runs this file."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray
from scipy import sparse

import sombench

COMMAND = Path(__file__).parents[2] / "build/sombench"


def rows(count: int, columns: int, gaps: float = 0.0) -> NDArray[np.float32]:
    random = np.random.default_rng(columns)
    values = random.normal(size=(count, 4)) @ random.normal(size=(4, columns))
    values += 0.1 * random.normal(size=values.shape)
    values[random.random(values.shape) < gaps] = np.nan
    return values.astype(np.float32)


@pytest.mark.parametrize("columns", [12, 300])
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"metric": "cosine"},
        {"missing": "ignore"},
        {"metric": "manhattan"},
        {"algorithm": "online"},
    ],
)
def test_the_gpu_is_chosen_and_gives_the_commands_codebook(
    parameters: dict[str, Any], columns: int, tmp_path: Path
) -> None:
    data = rows(2000, columns, 0.1 * ("missing" in parameters))
    np.save(tmp_path / "data.npy", data)
    side = 300 if "algorithm" in parameters else 40  # online, a small job goes to the CPU
    som = sombench.SOM((side, side), epochs=3, **parameters).fit(data)
    flags = [f"--{name}={value}" for name, value in parameters.items()]
    flags += [f"--map={side}x{side}", "--epochs=3"]
    train = [str(COMMAND), "train", "data.npy", "--out=map", *flags]
    subprocess.run(train, cwd=tmp_path, check=True)
    assert som.variant_.startswith("cuda")
    assert som.codebook_.tobytes() == sombench.load(tmp_path / "map").codebook_.tobytes()


@pytest.mark.parametrize(
    "parameters", [{}, {"metric": "cosine"}, {"missing": "ignore"}], ids=["plain", "cosine", "gaps"]
)
def test_a_large_prediction_finds_the_nearest_nodes(parameters: dict[str, Any]) -> None:
    data = rows(200_000, 64, 0.1 * ("missing" in parameters))
    som = sombench.SOM((50, 50), epochs=2, **parameters).fit(data)
    nodes, distances = som.predict(data)[::200], som.transform(data[::200])
    found = np.take_along_axis(distances, nodes[:, None], axis=1)[:, 0]
    np.testing.assert_allclose(found, distances.min(axis=1), rtol=1e-4)


def test_sparse_rows_train_as_well_as_on_the_cpu() -> None:
    data = sparse.random(3000, 2000, 0.01, "csr", np.float32, random_state=1)
    gpu, cpu = (sombench.SOM(variant=name).fit(data) for name in ("cuda-fast", "cpu-fast"))
    assert gpu.quantization_error(data) == pytest.approx(cpu.quantization_error(data), rel=1e-3)


def test_threads_share_the_gpu() -> None:
    data = rows(20_000, 40)

    def train(_: int) -> bytes:
        return sombench.SOM((20, 20), variant="cuda-fast").fit(data).codebook_.tobytes()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(train, range(8))) == {train(0)}


def test_a_missing_gpu_is_an_error_and_the_next_call_works() -> None:
    data = rows(100, 4)
    with pytest.raises(RuntimeError):
        sombench.SOM(variant="cuda-fast", device=1000).fit(data)
    assert sombench.SOM().fit(data).variant_ == "cuda-fast"
