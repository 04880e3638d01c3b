import multiprocessing
import pickle
import signal
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

from sombench import SOM

X = np.random.default_rng(1).normal(size=(200, 5)).astype(np.float32)
X[:, 1:][np.abs(X[:, 1:]) < 0.4] = 0


@pytest.mark.parametrize("som", [SOM(), SOM((3, 2), scale="zscore", missing="ignore")], ids=repr)
def test_it_is_a_scikit_learn_estimator(som: SOM) -> None:
    check_estimator(som, on_skip=None)


@pytest.mark.parametrize("form", [np.asfortranarray, pd.DataFrame, sparse.csc_array])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_nodes_distances_and_errors_are_scipys(form: Callable[[Any], Any], metric: str) -> None:
    som = SOM((5, 3), metric=metric).fit(form(X))
    distances = cdist(X, som.codebook_, metric.replace("manhattan", "cityblock"))
    best, second = np.argsort(distances, axis=1, kind="stable")[:, :2].T
    apart = np.maximum(abs(best % 5 - second % 5), abs(best // 5 - second // 5)) > 1
    np.testing.assert_allclose(som.transform(form(X)), distances, atol=1e-12)
    np.testing.assert_array_equal(som.predict(form(X)), best)
    assert som.score(form(X)) == pytest.approx(-distances.min(axis=1).mean())
    assert som.topographic_error(form(X)) == apart.mean()


def test_sparse_rows_past_the_first_batch_are_placed_as_dense_ones() -> None:
    som = SOM((2, 2)).fit(X)
    many = sparse.csr_array(X)[np.arange(2**20 + 200) % 199]
    np.testing.assert_array_equal(som.predict(many), np.resize(som.predict(X[:199]), 2**20 + 200))


def test_unsorted_and_repeated_sparse_entries_are_added_and_left_alone() -> None:
    messy = sparse.csr_array(([1.0, 2, 3, 4], [1, 0, 1, 0], [0, 3, 4]), shape=(2, 2))
    som = SOM((2, 1), radius=0.01).fit(messy)
    assert sorted(som.codebook_.tolist()) == [[2, 4], [4, 0]]
    assert messy.indices.tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize("missing, unplaced", [("drop", [0, 1]), ("ignore", [1])])
def test_a_row_without_values_has_no_node(missing: str, unplaced: list[int]) -> None:
    gaps = X.copy()
    gaps[0, 0] = gaps[1] = np.nan
    som = SOM((3, 2), missing=missing).fit(gaps)
    with pytest.warns(UserWarning, match="node -1"):
        assert np.flatnonzero(som.predict(gaps) < 0).tolist() == unplaced
    assert np.isnan(som.transform(gaps)[unplaced]).all()
    assert som.score(gaps) == som.score(np.delete(gaps, unplaced, axis=0))


@pytest.mark.parametrize(
    "parameters, message",
    [
        ({"map": "3x2"}, "width, height"),
        ({"map": (0, 2)}, "1 to 2"),
        ({"map": (2**32 + 2, 2)}, "32 bits"),
        ({"map": (3, 3), "grid": "hex", "toroid": True}, "even height"),
        ({"grid": 7}, "a name"),
        ({"grid": None}, "a name"),
        ({"init": None}, "a name"),
        ({"seed": None}, "an integer"),
        ({"toroid": "no"}, "True or False"),
        ({"metric": "chebyshev"}, "euclidean"),
        ({"epochs": 2.5}, "an integer"),
        ({"radius": 0}, "at least"),
        ({"radius": (3, 2, 1)}, "first, last"),
        ({"scale": "log"}, "zscore"),
        ({"init": np.zeros((99, 5))}, r"\(100, 5\)"),
        ({"init": np.full((100, 5), np.nan)}, "node 0 has NaN"),
    ],
)
def test_a_bad_parameter_is_named(parameters: dict[str, Any], message: str) -> None:
    som = SOM(**parameters)
    with pytest.raises(ValueError, match=message):
        som.fit(X)
    assert not hasattr(som, "n_features_in_")


def test_what_cannot_be_done_says_why() -> None:
    with pytest.raises(RuntimeError, match="cpu-fast has no manhattan metric in batch"):
        SOM(variant="cpu-fast", metric="manhattan").fit(X)
    with pytest.raises(ValueError, match='NaN; fit with missing="drop"'):
        SOM().fit(X * np.nan)
    with pytest.raises(ValueError, match="too large for float32"):
        SOM().fit(X * np.float64(1e60))
    with pytest.raises(ValueError, match="column 0 has values too large to scale"):
        SOM(scale="zscore").fit(X * np.float64(1e200))


def test_many_rows_are_scaled_as_scikit_learn_scales_them() -> None:
    many = np.random.default_rng(3).normal(7, 3, (30000, 5))
    som, plain = SOM((2, 2), scale="zscore").fit(many), SOM((2, 2)).fit(X)
    plain.codebook_ = som.codebook_
    np.testing.assert_allclose(som.transform(many), plain.transform(scale(many)), atol=1e-5)


def test_a_fitted_map_outlasts_new_parameters_and_a_pickle() -> None:
    som = SOM((3, 2), scale="minmax").fit(X)
    nodes = som.predict(X)
    som.set_params(map=(50, 50), scale="none", metric="cosine")
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(som)).predict(X), nodes)
    som.codebook_ = som.codebook_[:2]
    with pytest.raises(ValueError, match="codebook"):
        som.transform(X)


@pytest.mark.parametrize("parameters", [{"map": (2, 3)}, {"scale": "zscore"}, {"missing": "drop"}])
def test_a_warm_start_refuses_what_it_cannot_change(parameters: dict[str, Any]) -> None:
    som = SOM((3, 2), warm_start=True).fit(X)
    with pytest.raises(ValueError, match=f'needs the fitted "{next(iter(parameters))}"'):
        som.set_params(**parameters).fit(X)


def test_ctrl_c_from_a_thread_that_needs_the_gil_stops_the_training() -> None:
    som = SOM((3, 2)).fit(X)
    codebook, threads = som.codebook_.copy(), threading.active_count()

    main = threading.get_ident()

    def interrupt() -> None:
        while not any(thread.name == "sombench_train" for thread in threading.enumerate()):
            threading.Event().wait(0.05)
        signal.pthread_kill(main, signal.SIGINT)

    interrupter = threading.Thread(target=interrupt)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        interrupter.start()
        som.set_params(epochs=10**9).fit(X[:, :3])
    signal.signal(signal.SIGINT, previous)
    interrupter.join()
    assert threading.active_count() == threads
    assert som.n_features_in_ == 5
    np.testing.assert_array_equal(som.codebook_, codebook)


@pytest.mark.parametrize("limit", [1, 3])
def test_threadpoolctl_sets_the_threads(limit: int) -> None:
    with threadpool_limits(limit, "openmp"):
        assert SOM((2, 2)).fit(X).device_.startswith(f"{limit} CPU thread")


def train_on_two_threads() -> Any:
    return SOM(threads=2).fit(X).codebook_


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_process_can_train_after_its_parent_has() -> None:
    codebook = train_on_two_threads()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(train_on_two_threads).get(60), codebook)
