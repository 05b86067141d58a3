"""How a penalty's factor changes a score."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def penalised(scores: ArrayLike, factors: ArrayLike, worst: float) -> NDArray[np.float64]:
    """Pull scores towards `worst`, where higher is better. A score already under it stays."""
    plain = np.asarray(scores, dtype=np.float64)
    with np.errstate(invalid="ignore"):
        pulled = np.minimum(plain, worst + (plain - worst) * np.asarray(factors))
    return np.where((plain <= worst) | np.equal(factors, 1), plain, pulled)
