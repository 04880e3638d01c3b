"""Missing values and scaling, in the arithmetic of the command, which gives the same bytes."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sombench._library import Rows

SCALES = ("none", "minmax", "symmetric", "zscore")
MISSING = ("error", "drop", "mean", "ignore")
BLOCK_VALUES = 1 << 16
ROUNDING_TOLERANCE = 0.01
Column: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]


def check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f'"{name}" takes {"|".join(choices)}, not {value!r}')


def _mean(values: Column) -> float:
    """Summed in the rows' order; np.sum would add them in pairs."""
    return float(np.cumsum(values)[-1] / len(values))


def _origin_and_unit(values: Column, scale: str) -> tuple[float, float]:
    if not len(values):
        return 0.0, 1.0
    least, greatest = float(values.min()), float(values.max())
    if least == greatest:
        return least, 1.0
    if scale == "minmax":
        return least, greatest - least
    if scale == "symmetric":
        return least + (greatest - least) / 2, (greatest - least) / 2
    mean = _mean(values)
    deviation = float(np.sqrt(_mean((values - mean) ** 2)))
    return (mean, deviation) if deviation else (least, 1.0)


def _scaled(X: Any, origin: Column, unit: Column) -> Rows:
    """In blocks of rows, so that the whole is never held in float64."""
    scaled, rows = np.empty(X.shape, np.float32), max(1, BLOCK_VALUES // X.shape[1])
    for first in range(0, len(X), rows):
        scaled[first : first + rows] = (X[first : first + rows] - origin) / unit
    return scaled


@contextmanager
def _refusing_overflow(advice: str) -> Iterator[None]:
    try:
        with np.errstate(over="raise"):
            yield
    except FloatingPointError:
        raise ValueError(f"a value is too large for float32{advice}") from None


def _dense(X: Any) -> Any:
    return X.toarray() if sparse.issparse(X) else X


def _present(X: Any, index: int) -> Column:
    values: Column = X[:, index].astype(np.float64)
    present: Column = values[~np.isnan(values)]
    return present


def _means(X: Any) -> Column:
    """The zeros that sparse data does not store count towards a mean.

    A constant column's mean is its value to the last bit, or scaling would stretch the difference.
    """
    rows, columns = X.shape
    if sparse.issparse(X):
        gaps = np.isnan(X.data)
        sums = np.bincount(X.indices[~gaps], X.data[~gaps], columns)
        counts = rows - np.bincount(X.indices[gaps], minlength=columns)
    else:
        counts = rows - np.isnan(X).sum(axis=0)
    if not counts.all():
        raise ValueError(f"column {counts.argmin()} has no values to take a mean of; leave it out")
    if sparse.issparse(X):
        some = np.zeros(columns)
        some[X.indices[~gaps]] = X.data[~gaps]
        alike = np.bincount(X.indices[X.data == some[X.indices]], minlength=columns)
        return np.where(alike == counts, some, sums / counts)
    present = (_present(X, index) for index in range(columns))
    return np.array([each[0] if np.ptp(each) == 0 else _mean(each) for each in present], np.float64)


def _filled(X: Any, means: Column) -> Any:
    """A mean is rounded to the type of the values beside it."""
    if not (gaps := np.isnan(X.data if sparse.issparse(X) else X)).any():
        return X
    if not sparse.issparse(X):
        return np.where(gaps, means.astype(X.dtype), X)
    X = X.copy()
    X.data[gaps] = means[X.indices[gaps]]
    return X


def _gaps_in_rows(X: Any) -> Any:
    if not sparse.issparse(X):
        return np.isnan(X).sum(axis=1)
    return np.diff(np.searchsorted(np.flatnonzero(np.isnan(X.data)), X.indptr))


def canonical(X: Any) -> Any:
    """With sparse entries in order, and repeated ones added up. All else here relies on that."""
    if sparse.issparse(X):
        X.check_format()
        if not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
    return X


def rows_to_train_on(X: Any, missing: str) -> Any:
    """Without the rows that the command would drop."""
    if missing not in ("drop", "ignore"):
        return X
    kept = _gaps_in_rows(X) < (1 if missing == "drop" else X.shape[1])
    if not kept.any():
        raise ValueError(f'missing="{missing}" leaves no row to train on')
    return X if kept.all() else X[kept]


def rows_to_place(X: Any, missing: str) -> tuple[Any, Mask | None]:
    """Without the dropped rows; and, if there are any, which rows were kept.

    The library needs a row, so where none is kept it is given one that it places on no node.
    """
    if missing != "drop" or (kept := _gaps_in_rows(X) == 0).all():
        return X, None
    return X[kept] if kept.any() else np.full((1, X.shape[1]), np.nan), kept


def for_all_rows(found: NDArray[Any], kept: Mask | None, blank: float) -> NDArray[Any]:
    """What was found for `rows_to_place`, with `blank` for each dropped row."""
    if kept is None:
        return found
    whole = np.full((len(kept), *found.shape[1:]), blank, found.dtype)
    whole[kept] = found[: kept.sum()]
    return whole


def warn_of_rounding(X: Any, names: list[str] | None) -> None:
    """Names the first column of large numbers that differ only in their last digits, like times."""
    if X.dtype == np.float32:
        return
    columns = np.arange(X.shape[1])
    if sparse.issparse(X):  # a column with a zero spans as much as its largest value
        columns = columns[np.bincount(X.indices, minlength=len(columns)) == X.shape[0]]
        X = X[:, columns].toarray()
    least, greatest = np.fmin.reduce(X), np.fmax.reduce(X)
    spans, limits = greatest - least, np.finfo(np.float32)
    bounds = np.maximum(-least, greatest) * limits.eps + limits.smallest_subnormal
    for index in np.flatnonzero((spans > 0) & (bounds > ROUNDING_TOLERANCE * spans)):
        values = _present(X, int(index))
        if (worst := abs(values - values.astype(np.float32)).max()) > ROUNDING_TOLERANCE * spans[
            index
        ]:
            title = repr(names[columns[index]]) if names else columns[index]
            warnings.warn(
                f"column {title} spans only {spans[index]:.3g}, and float32 rounds its values by "
                f"up to {worst:.3g}; set `scale`, which applies before the rounding",
                stacklevel=4,
            )
            return


@dataclass
class Preparation:
    """A value x becomes (x - origin) / unit, after a missing one has become its column's mean."""

    scale: str = "none"
    missing: str = "error"
    origin: Column | None = None
    unit: Column | None = None
    means: Column | None = None

    def __post_init__(self) -> None:
        check_choice("scale", self.scale, SCALES)
        check_choice("missing", self.missing, MISSING)

    def fit(self, X: Any) -> None:
        if self.missing == "mean":
            self.means = _means(self._as_read(X))
        if self.scale != "none":
            X = _dense(X)
            pairs = [self._scaling(X, index) for index in range(X.shape[1])]
            self.origin, self.unit = np.array(pairs).T

    def _as_read(self, X: Any) -> Any:
        """The command keeps more than float32's digits only of values that it is to scale."""
        if self.scale != "none":
            return X
        with _refusing_overflow('; try scale="zscore"'):
            return X.astype(np.float32, copy=False)

    def _scaling(self, X: Any, index: int) -> tuple[float, float]:
        column = X[:, [index]]
        with np.errstate(over="ignore", invalid="ignore"):
            if self.means is not None:
                column = _filled(column, self.means[[index]])
            pair = _origin_and_unit(_present(column, 0), self.scale)
        if not np.isfinite(pair).all():
            raise ValueError(f"column {index} has values too large to scale; take their logarithm")
        return pair

    def apply(self, X: Any) -> Rows:
        """Sparse rows stay sparse, unless they are scaled or still have gaps."""
        X = self._as_read(X)
        if self.means is not None:
            with _refusing_overflow(" as a column's mean; give X as float64"):
                X = _filled(X, self.means)
        if self.origin is not None and self.unit is not None:
            with _refusing_overflow(" once it is scaled"):
                return _scaled(_dense(X), self.origin, self.unit)
        return X.toarray() if sparse.issparse(X) and np.isnan(X.data).any() else X
