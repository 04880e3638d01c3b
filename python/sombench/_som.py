"""The estimator."""

from __future__ import annotations

import os
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from sombench import _files, _library, _preparation
from sombench._preparation import Column, Mask, Preparation

Range = tuple[float, float] | float
_Arguments = tuple[_library.Keys, _library.Rows, _library.Codebook]
_RUNNING_KEYS = ("variant", "threads", "device")
_TRAINING_KEYS = ("algorithm", "epochs", "kernel", "width", "cutoff", "radius", "decay", "seed")
_ONLINE_KEYS = ("rate", "steps", "stimuli", "order")


class SOM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A self-organizing map of NumPy, SciPy sparse or pandas data.

    The parameters are the flags of `sombench train`, and give the same codebook.

    Parameters
    ----------
    map : (width, height), in nodes. Node n is at x = n % width, y = n // width.
    grid : "rect", or "hex", whose odd rows shift right by half a node.
    toroid : Wrap both axes. On hex, the height must be even.
    metric : "euclidean", "manhattan" or "cosine".
    algorithm : "batch" or "online".
    epochs : Passes over the data.
    kernel : "gaussian" or "bubble".
    width : The Gaussian's width, in radii.
    cutoff : Zero the Gaussian outside the radius.
    radius : (first, last). By default, from half the shorter side to 1.
    decay : How radius and rate fall: "linear", "exponential" or "bell".
    rate, steps, stimuli, order : For online training: the (first, last) learning rate, steps in
        place of `epochs`, rows to a step, and "shuffle" or "sequential".
    init : "sample", "random", "pca", or a first codebook of nodes x columns in scaled units.
    seed : Seeds the first codebook and the order.
    scale : "none", "minmax", "symmetric" or "zscore". Scaling makes sparse data dense.
    missing : What a NaN does: "error", "drop" its row, take its column's "mean", or "ignore".
    warm_start : `fit` goes on from the fitted or loaded codebook, and keeps its scaling.
    variant : "cuda-fast", "cuda-naive", "cpu-fast" or "serial". By default, the fastest here.
    threads : By default, as many as OpenMP offers.
    device : The GPU's number.

    Attributes
    ----------
    codebook_ : float32, nodes x columns, in scaled units.
    origin_, unit_ : A column's value x is scaled to (x - origin_) / unit_.
    variant_, device_ : What `fit` ran on.
    n_features_in_, feature_names_in_ : The columns, as usual in scikit-learn.
    """

    codebook_: _library.Codebook

    def __init__(
        self,
        map: tuple[int, int] = (10, 10),
        *,
        grid: str = "rect",
        toroid: bool = False,
        metric: str = "euclidean",
        algorithm: str = "batch",
        epochs: int = 10,
        kernel: str = "gaussian",
        width: float = 1.0,
        cutoff: bool = False,
        radius: Range | None = None,
        decay: str = "linear",
        rate: Range = (0.4, 0.01),
        steps: int | None = None,
        stimuli: int = 1,
        order: str = "shuffle",
        init: str | ArrayLike = "sample",
        seed: int = 1,
        scale: str = "none",
        missing: str = "error",
        warm_start: bool = False,
        variant: str | None = None,
        threads: int | None = None,
        device: int = 0,
    ) -> None:
        self.map = map
        self.grid = grid
        self.toroid = toroid
        self.metric = metric
        self.algorithm = algorithm
        self.epochs = epochs
        self.kernel = kernel
        self.width = width
        self.cutoff = cutoff
        self.radius = radius
        self.decay = decay
        self.rate = rate
        self.steps = steps
        self.stimuli = stimuli
        self.order = order
        self.init = init
        self.seed = seed
        self.scale = scale
        self.missing = missing
        self.warm_start = warm_start
        self.variant = variant
        self.threads = threads
        self.device = device

    def fit(self, X: Any, y: object = None) -> SOM:
        """Trains the map. If that fails or is interrupted, the estimator stays as it was."""
        before = dict(vars(self))
        try:
            self._fit(X)
        except BaseException:
            self.__dict__ = before
            raise
        return self

    def _fit(self, X: Any) -> None:
        if np.shape(self.map) != (2,):
            raise ValueError(f'"map" takes (width, height), not {self.map!r}')
        warm = self.warm_start and hasattr(self, "codebook_")
        shape = (self.map[0], self.map[1])
        about = _files.Description(shape, self.grid, self.toroid, self.metric)
        first = self.init if np.ndim(self.init) else None
        if warm:
            self._check_warm_start(shape)
            about.preparation, about.reading = self._about.preparation, self._about.reading
            first = self.codebook_
        else:
            about.preparation = Preparation(self.scale, self.missing)
        missing = about.preparation.missing
        X = _preparation.rows_to_train_on(self._validated(X, missing, reset=not warm), missing)
        if not warm:
            about.preparation.fit(X)
        keys = self._keys(about) | {
            name: getattr(self, name) for name in _TRAINING_KEYS + _ONLINE_KEYS
        }
        if first is None:
            keys["init"] = self.init
        keys["missing"] = "ignore" if missing == "ignore" else "error"
        if hasattr(self, "feature_names_in_"):
            about.columns = list(self.feature_names_in_)
        rows = about.preparation.apply(X)
        if not warm and self.scale == "none":
            _preparation.warn_of_rounding(X, about.columns)
        self.codebook_, self.variant_, self.device_ = _library.train(keys, rows, first)
        about.map, about.toroid = (int(shape[0]), int(shape[1])), bool(self.toroid)
        self._about: _files.Description = about

    def _check_warm_start(self, shape: tuple[int, int]) -> None:
        preparation = self._about.preparation
        for name, given, fitted in (
            ("map", shape, self._about.map),
            ("scale", self.scale, preparation.scale),
            ("missing", self.missing, preparation.missing),
        ):
            if given != fitted:
                raise ValueError(f'warm_start needs the fitted "{name}", {fitted}, not {given}')

    def predict(self, X: Any) -> NDArray[np.int32]:
        """Each row's best node, or -1 for a row that is dropped or has nothing to compare."""
        arguments, kept = self._arguments(X)
        nodes = _preparation.for_all_rows(_library.predict(*arguments), kept, -1)
        if unplaced := np.count_nonzero(nodes < 0):
            message = f"{unplaced} of {len(nodes)} rows are empty or dropped, and have the node -1"
            warnings.warn(message, stacklevel=2)
        return nodes

    def fit_predict(self, X: Any, y: object = None) -> NDArray[np.int32]:
        return self.fit(X).predict(X)

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Each row's distance to every node, in scaled units."""
        arguments, kept = self._arguments(X)
        return _preparation.for_all_rows(_library.distances(*arguments), kept, np.nan)

    def score(self, X: Any, y: object = None) -> float:
        """The negated quantization error, so that more is better."""
        return -self.quantization_error(X)

    def quantization_error(self, X: Any) -> float:
        """The mean distance from a row to its best node."""
        return _library.quality(*self._arguments(X)[0])[0]

    def topographic_error(self, X: Any) -> float:
        """The share of rows whose two best nodes are not adjacent."""
        return _library.quality(*self._arguments(X)[0])[1]

    def save(self, prefix: str | os.PathLike[str]) -> None:
        """Writes PREFIX.wts and PREFIX.json, and removes the other files of an older map there."""
        check_is_fitted(self)
        (width, height), columns = self._about.map, self.n_features_in_
        codebook = _library.as_codebook(self.codebook_, width * height, columns)
        if not np.isfinite(codebook).all():
            raise ValueError("the codebook has NaN or infinity")
        _files.write(os.fspath(prefix).removesuffix(".wts"), self._about, codebook)

    @property
    def origin_(self) -> Column:
        origin = self._about.preparation.origin
        return np.zeros(self.n_features_in_) if origin is None else origin

    @property
    def unit_(self) -> Column:
        unit = self._about.preparation.unit
        return np.ones(self.n_features_in_) if unit is None else unit

    @property
    def _n_features_out(self) -> int:
        return len(self.codebook_)

    def _has_fitted_names(self, X: Any) -> bool:
        given, fitted = list(getattr(X, "columns", ())), getattr(self, "feature_names_in_", None)
        if fitted is None or not all(isinstance(name, str) for name in given):
            return False
        return _files.stripped(given) == _files.stripped(list(fitted))

    def _validated(self, X: Any, missing: str, reset: bool) -> Any:
        is_half = getattr(X, "dtype", None) is np.dtype(np.float16)
        rules = {
            "accept_sparse": "csr",
            "dtype": np.float32 if is_half else [np.float64, np.float32],
            "ensure_all_finite": missing == "error" or "allow-nan",
        }
        try:
            if not reset and self._has_fitted_names(X):
                X = check_array(X, estimator=self, input_name="X", **rules)
            else:
                X = validate_data(self, X, reset=reset, **rules)
        except ValueError as error:
            if "contains NaN" not in str(error):
                raise
            # scikit-learn's own message says that this estimator cannot take them.
            message = 'X contains NaN; fit with missing="drop", "mean" or "ignore"'
            raise ValueError(message) from None
        return _preparation.canonical(X)

    def _keys(self, about: _files.Description) -> dict[str, object]:
        return {name: getattr(self, name) for name in _RUNNING_KEYS} | {
            "map_width": about.map[0],
            "map_height": about.map[1],
            "grid": about.grid,
            "toroid": about.toroid,
            "metric": about.metric,
        }

    def _arguments(self, X: Any) -> tuple[_Arguments, Mask | None]:
        """The map is the one that was fitted, whatever `set_params` has changed since."""
        check_is_fitted(self)
        preparation = self._about.preparation
        X = self._validated(X, preparation.missing, reset=False)
        X, kept = _preparation.rows_to_place(X, preparation.missing)
        missing = "ignore" if preparation.missing in ("drop", "ignore") else "error"
        keys = self._keys(self._about) | {"missing": missing}
        return (keys, preparation.apply(X), self.codebook_), kept

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self.missing != "error"
        return tags


def load(prefix: str | os.PathLike[str]) -> SOM:
    """The fitted map in PREFIX.wts and PREFIX.json, from `sombench train` or `SOM.save`."""
    about, codebook = _files.read(os.fspath(prefix))
    som = SOM(about.map, grid=about.grid, toroid=about.toroid, metric=about.metric)
    som.scale, som.missing = about.preparation.scale, about.preparation.missing
    som.codebook_, som._about, som.n_features_in_ = codebook, about, codebook.shape[1]
    if about.columns is not None:
        som.feature_names_in_ = np.array(about.columns, dtype=object)
    return som
