"""The command's map files: PREFIX.wts, and PREFIX.json, which describes it (docs/train.md)."""

import gzip
import json
import math
import os
import re
import shutil
import tempfile
import warnings
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sombench._library import Codebook
from sombench._preparation import Column, Preparation, check_choice

FORMAT = 1
GRIDS = ("rect", "hex")
METRICS = ("euclidean", "manhattan", "cosine")
# The description's name where PREFIX.json is another file's.
SPARE = ".description.json"
# What the command makes from a codebook and its data.
DERIVED = (".bm", ".umx", ".umatrix.svg", ".hits.svg", ".planes.svg")
LABELS = ".labels.svg"


@dataclass
class Description:
    """All that placing rows needs, beside the codebook."""

    map: tuple[int, int]
    grid: str = "rect"
    toroid: bool = False
    metric: str = "euclidean"
    columns: list[str] | None = None
    preparation: Preparation = field(default_factory=Preparation)
    reading: dict[str, Any] = field(default_factory=dict)


def stripped(names: list[str]) -> list[str]:
    """As the command reads the header `a, b, c`, unless only the spaces tell two names apart."""
    bare = [name.strip(" \t") for name in names]
    return bare if len(set(bare)) == len(set(names)) else names


def _checksum(codebook: Codebook) -> str:
    return f"{zlib.crc32(codebook.astype('<f4').tobytes()):08x}"


def _read_weights(path: Path) -> tuple[tuple[int, int], Codebook]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
        sizes = re.fullmatch(r"%\s*(\d+)\s+(\d+)\s*%\s*(\d+)\s*", file.readline() + file.readline())
        if not sizes:
            raise ValueError(f"{path}:1: a .wts file starts with %HEIGHT WIDTH and %COLUMNS")
        height, width, columns = map(int, sizes.groups())
        try:
            with np.errstate(over="ignore"):
                codebook: Codebook = np.loadtxt(file, comments=None, ndmin=2).astype(np.float32)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
    if codebook.shape != (width * height, columns) or not np.isfinite(codebook).all():
        raise ValueError(f"{path}: expected {width * height} lines of {columns} finite numbers")
    return (width, height), codebook


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return members


def _is_description(path: Path) -> bool:
    """One that was cut short is still known by its start."""
    text = path.read_bytes() if path.is_file() and os.access(path, os.R_OK) else b""
    if re.match(rb'{\s*"format": 1,\s*"map": \[', text):
        return True
    try:
        saved = json.loads(text) if b"codebook_crc32" in text else None
    except ValueError:
        return False
    return isinstance(saved, dict) and "codebook_crc32" in saved


def _is_other_than_description(path: Path) -> bool:
    return path.exists() and not _is_description(path)


def _description_path(prefix: str) -> Path:
    usual, spare = Path(f"{prefix}.json"), Path(prefix + SPARE)
    return spare if _is_other_than_description(usual) or _is_description(spare) else usual


def _per_column(saved: dict[str, Any], key: str, above: float = -math.inf) -> Column:
    values = saved[key]
    if (
        not isinstance(values, list)
        or len(values) != saved["dims"]
        or not all(type(value) in (int, float) and above < value < math.inf for value in values)
    ):
        limit = f" above {above}" if math.isfinite(above) else ""
        raise ValueError(f'"{key}" must have a number{limit} for each column')
    column: Column = np.array(values, dtype=np.float64)
    return column


def _preparation(saved: dict[str, Any]) -> Preparation:
    given = {"scale": "none", "missing": "drop"} | saved
    preparation = Preparation(given["scale"], given["missing"])
    if preparation.scale != "none":
        preparation.origin = _per_column(saved, "origin")
        preparation.unit = _per_column(saved, "unit", above=0)
    if preparation.missing == "mean":
        preparation.means = _per_column(saved, "means")
    return preparation


def _description(saved: Any, shape: tuple[int, int], codebook: Codebook) -> Description:
    if not isinstance(saved, dict):
        raise TypeError("it is not a JSON object")
    saved = {key: value for key, value in saved.items() if value is not None}
    if saved["format"] != FORMAT:
        raise ValueError(f"it has format {saved['format']}, and this release reads {FORMAT}")
    own = {"map": list(shape), "dims": codebook.shape[1], "codebook_crc32": _checksum(codebook)}
    for key, value in own.items():
        if saved[key] != value:
            raise ValueError(
                f'its "{key}" is not {value}, so it is from another map, or the weights were '
                "changed. Use the two files that were saved together"
            )
    check_choice("grid", saved["grid"], GRIDS)
    check_choice("metric", saved["metric"], METRICS)
    if not isinstance(saved["toroid"], bool):
        raise TypeError('"toroid" must be true or false')
    names, reading = saved.get("columns"), saved.get("reading", {})
    if names is not None and (
        not isinstance(names, list) or list(map(type, names)) != [str] * saved["dims"]
    ):
        raise ValueError('"columns" must have a name for each column')
    if not isinstance(reading, dict):
        raise TypeError('"reading" must be an object')
    geometry = saved["grid"], saved["toroid"], saved["metric"]
    return Description(shape, *geometry, names, _preparation(saved), reading)


def _find_files(name: str) -> tuple[Path, Path]:
    """`name` is the prefix, or the path of either file. A codebook may have any name."""
    if os.path.exists(f"{name}.wts"):
        return Path(f"{name}.wts"), _description_path(name)
    prefix = re.sub(r"\.(wts|wts\.gz|(description\.)?json)$", "", name)
    is_codebook = os.path.isfile(name) and not name.endswith(".json")
    return Path(name if is_codebook else f"{prefix}.wts"), _description_path(prefix)


def read(name: str) -> tuple[Description, Codebook]:
    weights, about = _find_files(name)
    shape, codebook = _read_weights(weights)
    try:
        if _is_description(about):
            saved = json.loads(about.read_bytes(), object_pairs_hook=_without_repeats)
            return _description(saved, shape, codebook), codebook
    except KeyError as key:
        raise ValueError(f"{about} cannot describe {weights}: it has no {key}") from None
    except (OverflowError, TypeError, ValueError) as error:
        raise ValueError(f"{about} cannot describe {weights}: {error}") from None
    warnings.warn(
        f"no {about} describes {weights}, so it is taken to be a flat, rectangular, Euclidean map "
        "of unscaled columns",
        stacklevel=3,
    )
    return Description(shape), codebook


def _as_json(about: Description, codebook: Codebook) -> str:
    preparation = about.preparation
    saved = {
        "format": FORMAT,
        "map": about.map,
        "grid": about.grid,
        "toroid": about.toroid,
        "metric": about.metric,
        "dims": codebook.shape[1],
        "columns": about.columns and stripped(about.columns),
        "scale": preparation.scale,
        "origin": preparation.origin,
        "unit": preparation.unit,
        "missing": preparation.missing,
        "means": preparation.means,
        "reading": about.reading,
        "codebook_crc32": _checksum(codebook),
    }
    return json.dumps(saved, indent=1, default=np.ndarray.tolist) + "\n"


def _is_picture_of_labels(path: Path) -> bool:
    return path.is_file() and bool(re.search(rb"(?s)id='shades'.*>Labels: ", path.read_bytes()))


def _check_replaceable(description: Path, others: list[Path]) -> None:
    for path in [description, *others]:
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise FileExistsError(f"{path} is there, and is not a file that may be replaced")
    if _is_other_than_description(description):
        raise FileExistsError(
            f"{description} is there, and describes no map; move it, or choose another name"
        )


def write(prefix: str, about: Description, codebook: Codebook) -> None:
    """Both files are whole before either takes its place."""
    folder, name = os.path.split(prefix)
    if not name:
        raise ValueError(f"add the start of the files' names, as in {prefix}map")
    if not os.path.isdir(folder or "."):
        raise FileNotFoundError(f"there is no folder {folder}; make it first")
    # In the order in which they take their places: the checksum in the description then exposes a
    # save that was killed between the two.
    places = {".json": _description_path(prefix), ".wts": Path(f"{prefix}.wts")}
    derived = [Path(prefix + suffix) for suffix in DERIVED]
    if _is_picture_of_labels(labels := Path(prefix + LABELS)):
        derived.append(labels)
    _check_replaceable(places[".json"], [places[".wts"], *derived])
    with tempfile.TemporaryDirectory(prefix=f"{name}.", dir=folder or ".") as drafts:
        draft = os.path.join(drafts, "map")
        header = f"%{about.map[1]} {about.map[0]}\n%{codebook.shape[1]}"
        np.savetxt(f"{draft}.wts", codebook, fmt="%.9g", header=header, comments="")
        Path(f"{draft}.json").write_text(_as_json(about, codebook))
        for suffix, place in places.items():
            with open(draft + suffix, "rb") as file:
                os.fsync(file.fileno())
            if place.exists():
                shutil.copymode(place, draft + suffix)
        for path in derived:
            path.unlink(missing_ok=True)
        for suffix, place in places.items():
            os.replace(draft + suffix, place)
