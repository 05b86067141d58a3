"""The garbage collector's setting in the processes that are ours."""

import atexit
import gc


def collect_less() -> None:
    """Look for cycles less often. A run makes millions of small tuples and hardly any cycles."""
    gc.set_threshold(3_000_000, 20, 20)
    # Python would search the whole heap once more on its way out.
    atexit.register(gc.freeze)
