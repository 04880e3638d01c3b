"""Writes the real file of the `patches` dataset into SOMBENCH_DATA. Needs scikit-learn and Pillow.

A row is an 8x8 patch of one of scikit-learn's two sample photographs: its pixels line by line,
each as a red, a green and a blue byte.
"""

import os
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.datasets import load_sample_images

PATCH = (8, 8, 3)


def data_folder() -> Path:
    user_data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    return Path(os.environ.get("SOMBENCH_DATA") or user_data / "sombench")


def main() -> None:
    windows = [sliding_window_view(image, PATCH) for image in load_sample_images().images]
    patches = np.concatenate([each.reshape(-1, np.prod(PATCH)) for each in windows])
    target = data_folder() / "patches.npy"
    target.parent.mkdir(parents=True, exist_ok=True)
    # An interrupted run must leave nothing that sombench would take for the data.
    draft = target.with_suffix(".draft.npy")
    np.save(draft, patches)
    draft.replace(target)
    print(f"saved {target}")


if __name__ == "__main__":
    main()
