"""Takes a metric's one number out of what it returned."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from audit.core.errors import AuditError, nearest
from audit.core.types import Failure, Metric, Score

# Where verl, autoevals and OpenRLHF put the score among other numbers.
_USUAL_KEYS = ("score", "rewards")
_NO_NUMBER = "returned None or nan, not a number"
_ON_ERROR_HINT = " (if that is on purpose, `on_error: worst` gives such a text the worst score)"


def default_key(keys: Collection[str]) -> str | None:
    """Return the key of the score where the user names none, or None if that is unclear."""
    usual = (key for key in _USUAL_KEYS if key in keys)
    return next(iter(keys)) if len(keys) == 1 else next(usual, None)


class ScorePicker:
    """Applies a metric's `key` and `on_error`. `refuse` makes the error for a faulty entry."""

    def __init__(
        self,
        metric: Metric,
        *,
        name: str,
        use: str = "...",
        refuse: Callable[[str], AuditError] = AuditError,
        checks_worst: bool = True,
    ) -> None:
        self._metric, self._name, self._use, self._refuse = metric, name, use, refuse
        self._fallback = metric.worst if metric.on_error == "worst" else None
        self._limit = self._fallback if checks_worst else None
        self.succeeded = False
        if metric.on_error == "worst" and metric.worst is None:
            raise refuse("`on_error: worst` needs a `worst` score, as in `worst: 0`")

    def __call__(self, score: Score) -> float | Failure:
        """Return the number, or why there is none."""
        if type(score) is not float or self._metric.key:
            score = self._on_error(score) if isinstance(score, Failure) else self.keyed(score)
            if isinstance(score, Failure):
                return score
        if not math.isfinite(score):
            if not math.isnan(score):
                return Failure(f"the score is {score}")
            return score if self._metric.abstains else self._on_error(Failure(_NO_NUMBER))
        worst = self._limit
        if worst is not None and (
            score < worst if self._metric.higher_is_better else score > worst
        ):
            raise self._refuse(
                f"`on_error: worst` gives {worst:g}, but the metric itself goes as far as "
                f"{score:g}. Set its true worst, as in `worst: {score:g}`"
            )
        self.succeeded = True
        return score

    def keyed(self, score: float | Mapping[str, float]) -> float | Failure:
        """Return the number under the metric's key."""
        key, name = self._metric.key, self._name
        if not isinstance(score, Mapping):
            if key is None or math.isnan(score):
                return float(score)
            problem = f"'{name}' returns one number, so it has no key '{key}'"
        elif (chosen := key or default_key(score) or "") in score:
            self.succeeded = True
            return float(score[chosen])
        elif key:
            problem = f"'{name}' returned no number under the key '{key}'. {nearest(key, score)}"
        else:
            example = f"{{use: {self._use}, key: {next(iter(score), 'NAME')}}}"
            problem = f"'{name}' returns the keys {', '.join(score)}: pick one, as in {example}"
        # The first case is an honest text, so a key that is missing there is the entry's fault.
        if not self.succeeded:
            raise self._refuse(problem)
        return Failure(problem)

    def _on_error(self, failure: Failure) -> float | Failure:
        if failure.transient or self._metric.on_error is None:
            return failure
        if self._fallback is not None:
            return self._fallback
        return replace(
            failure, message=failure.message.removesuffix(_ON_ERROR_HINT) + _ON_ERROR_HINT
        )
