"""Missing values, rounding and column names, where Python must do as the command does."""

import json
import tracemalloc
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import sombench
from sombench import SOM
from sombench._preparation import _means

pytestmark = pytest.mark.filterwarnings("error")


def with_gaps(dtype: str = "float64") -> Any:
    random = np.random.default_rng(4)
    rows = random.normal(3, 2, (90, 40))
    rows[random.random(rows.shape) < 0.3] = np.nan
    return rows.astype(dtype)


def sparse_with_gaps(rows: int, columns: int, density: float) -> Any:
    random = np.random.default_rng(5)
    data = sparse.random(rows, columns, density, "csr", random_state=random)
    data.data[data.indptr[:-1:3]] = np.nan
    return data


def assert_same_map(som: SOM, prefix: str) -> None:
    assert som.codebook_.tobytes() == sombench.load(prefix).codebook_.tobytes()
    som.save("python")
    own, other = (json.loads(Path(f"{name}.json").read_text()) for name in ("python", prefix))
    for key in ("means", "origin", "unit"):
        assert own[key] == other[key]


def times() -> Any:
    return np.column_stack([np.arange(100) % 7, 1.7e9 + np.arange(100)])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_a_column_that_float32_cannot_resolve_is_named(form: Callable[[Any], Any]) -> None:
    rows = times()
    rows[5, 1] = np.nan
    with pytest.warns(UserWarning, match="column 1 spans only 99, .* up to 64; set") as caught:
        som = SOM((2, 2), missing="mean", warm_start=True).fit(form(rows))
    assert [warning.filename for warning in caught] == [__file__]
    som.fit(form(rows)).predict(form(rows))


def test_rounding_is_no_concern_when_scaled_constant_exact_or_small() -> None:
    SOM((2, 2), scale="zscore").fit(times())
    for column in (1.7e9 + np.ones(100), 2.0**30 + 128 * (np.arange(100) % 2)):
        SOM((2, 2)).fit(column[:, None])
    SOM((2, 2)).fit(2.0**30 + np.array([[0], [64], [6400]]))
    with pytest.warns(UserWarning, match="column 'time' spans"):
        SOM((2, 2)).fit(pd.DataFrame({"time": 2**30 + np.array([0, 64, 6399])}))


@pytest.mark.parametrize("missing", ["drop", "mean"])
def test_sparse_rows_with_gaps_stay_sparse(missing: str) -> None:
    data = sparse_with_gaps(1000, 20000, 0.001)
    before = data.data.tobytes()
    tracemalloc.start()
    try:
        SOM((2, 2), missing=missing, epochs=1).fit(data).transform(data)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 1000 * 20000 * 4 / 10
    assert data.data.tobytes() == before


@pytest.mark.parametrize("scale", ["none", "zscore"])
@pytest.mark.parametrize("missing", ["drop", "mean", "ignore"])
def test_sparse_rows_with_gaps_give_the_commands_map_and_are_placed_as_dense_ones(
    command: Callable[..., str], missing: str, scale: str
) -> None:
    data = sparse_with_gaps(90, 60, 0.2)
    entries = data.tocoo()
    lines = zip(entries.row + 1, entries.col + 1, entries.data.tolist(), strict=True)
    Path("rows.mtx").write_text(
        f"%%MatrixMarket matrix coordinate real general\n90 60 {data.nnz}\n"
        + "".join(f"{row} {column} {value}\n" for row, column, value in lines)
    )
    command("train", "rows.mtx", "--out", "command", "--missing", missing, "--scale", scale)
    som = SOM(missing=missing, scale=scale).fit(data)
    assert_same_map(som, "command")
    with pytest.warns(match="30 of 90 rows") if missing == "drop" else nullcontext():
        np.testing.assert_array_equal(som.predict(data), som.predict(data.toarray()))
        np.testing.assert_allclose(som.transform(data), som.transform(data.toarray()), atol=1e-6)
        assert som.score(data) == pytest.approx(som.score(data.toarray()))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_rows_that_are_all_dropped_have_no_node(form: Callable[[Any], Any]) -> None:
    som, rows = SOM((2, 2), missing="drop").fit(np.eye(40)), form(with_gaps())
    with pytest.warns(UserWarning, match="90 of 90 rows"):
        assert som.predict(rows).tolist() == [-1] * 90
    np.testing.assert_array_equal(som.transform(rows), np.full((90, 4), np.nan))
    with pytest.raises(ValueError, match="leaves no row"):
        som.fit(rows)


@pytest.mark.parametrize("scale", ["none", "minmax", "zscore"])
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_means_are_the_commands(command: Callable[..., str], dtype: str, scale: str) -> None:
    np.save("rows.npy", rows := with_gaps(dtype))
    command("train", "rows.npy", "--out", "command", "--missing", "mean", "--scale", scale)
    assert_same_map(SOM(missing="mean", scale=scale).fit(rows), "command")
    assert rows.tobytes() == with_gaps(dtype).tobytes()


def test_a_constant_column_stays_constant_when_filled(command: Callable[..., str]) -> None:
    np.save("rows.npy", rows := np.array([[1, 0.1], [2, 0.1], [4, np.nan], [8, 0.1]]))
    command("train", "rows.npy", "--out", "command", "--missing", "mean", "--scale", "minmax")
    assert_same_map(SOM(missing="mean", scale="minmax").fit(rows), "command")
    assert _means(sparse.csr_array(rows)).tolist() == [3.75, 0.1]


@pytest.mark.parametrize("scale", ["none", "minmax", "symmetric", "zscore"])
def test_a_column_without_values_can_be_ignored(command: Callable[..., str], scale: str) -> None:
    rows = with_gaps()
    rows[:, 2] = np.nan
    np.save("rows.npy", rows)
    command("train", "rows.npy", "--out", "command", "--missing", "ignore", "--scale", scale)
    assert_same_map(SOM(missing="ignore", scale=scale).fit(rows), "command")
    for form in (np.asarray, sparse.csr_array):
        with pytest.raises(ValueError, match="column 2 has no values"):
            SOM(missing="mean", scale=scale).fit(form(rows))


def test_names_match_without_the_spaces_around_them(command: Callable[..., str]) -> None:
    rows = np.random.default_rng(6).normal(size=(40, 3))
    np.savetxt("rows.csv", rows, delimiter=", ", header="a, b ,\tc", comments="")
    table = pd.read_csv("rows.csv")
    command("train", "rows.csv", "--out", "command")
    fitted = SOM().fit(table)
    fitted.save("python")
    nodes = fitted.predict(table[fitted.feature_names_in_])
    for prefix in ("command", "python"):
        command("predict", prefix, "rows.csv", "--out", "nodes.csv")
        np.testing.assert_array_equal(pd.read_csv("nodes.csv")["node"], nodes)
    for som in (fitted, sombench.load("command"), sombench.load("python")):
        for frame in (table, table.rename(columns=str.strip)):
            np.testing.assert_array_equal(som.predict(frame), nodes)
        with pytest.raises(ValueError, match="feature names"):
            som.predict(table.iloc[:, ::-1])
        som.set_params(warm_start=True).fit(table)


def test_names_that_differ_only_by_spaces_stay_apart() -> None:
    table = pd.DataFrame(np.eye(2), columns=["a", " a"])
    SOM((2, 1)).fit(table).save("map")
    sombench.load("map").predict(table)
    with pytest.raises(ValueError, match="feature names"):
        sombench.load("map").predict(table.iloc[:, ::-1])


def test_rows_of_bare_separators_are_left_to_the_caller(command: Callable[..., str]) -> None:
    Path("rows.csv").write_text("a,b\n1,2\n,\n3,\n7,5\n,\n2,9\n")
    command("train", "rows.csv", "--out", "command", "--missing", "mean", "--scale", "zscore")
    table = pd.read_csv("rows.csv").dropna(how="all")
    assert_same_map(SOM(missing="mean", scale="zscore").fit(table), "command")


def test_a_row_of_zeros_by_cosine_is_empty_and_no_error(command: Callable[..., str]) -> None:
    rows = np.array([[1, 2], [0, 0], [5, 1]])
    np.save("rows.npy", rows)
    som = SOM((2, 2), metric="cosine", missing="error").fit(rows)
    with pytest.warns(UserWarning, match="1 of 3 rows"):
        assert som.predict(rows)[1] == -1
    som.save("map")
    command("predict", "map", "rows.npy", "--out", "nodes.csv")
    assert pd.read_csv("nodes.csv")["row"].tolist() == [0, 2]
