"""ROUGE's options, with the checks on their values and combinations."""

import re
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, get_args

from audit.core.errors import AuditError, nearest
from audit.metrics.comparison import Multi

Flavour = Literal["perl", "rouge-score", "unicode"]
Sentences = Literal["lines", "split"]

MAX_N = 100
MAX_WEIGHT = 10
_LETTERED = ("l", "lsum", "w", "s", "su")


@dataclass(frozen=True, slots=True, kw_only=True)
class TokenOptions:
    """The options that decide which tokens a text has."""

    flavour: Flavour
    stem: bool
    stopwords: bool
    bytes: int | None
    words: int | None
    sentences: Sentences
    snowball: str | None = None
    """The Snowball stemmer that takes the place of the flavour's English one."""

    def __post_init__(self) -> None:
        check_choice("flavour", self.flavour, get_args(Flavour))
        check_choice("sentences", self.sentences, get_args(Sentences))
        for name, switch in ("stem", self.stem), ("stopwords", self.stopwords):
            _require(isinstance(switch, bool), name, "true or false", switch)
        for name, limit in ("bytes", self.bytes), ("words", self.words):
            valid = limit is None or (_is_whole(limit) and limit >= 1)
            _require(valid, name, "a whole number from 1 up", limit)
        if self.bytes and self.words:
            raise AuditError("ROUGE takes one length limit: give 'bytes' or 'words', not both.")


@dataclass(frozen=True, slots=True, kw_only=True)
class RougeOptions:
    """Everything that a score depends on but its variant."""

    reading: TokenOptions
    multi: Multi | None
    """With None, the flavour decides how several references are combined."""
    alpha: float
    weight: float = 1.2
    skip: int = 4

    def __post_init__(self) -> None:
        if self.multi is not None:
            check_choice("multi", self.multi, get_args(Multi))
        _require(_is_within(self.alpha, 0, 1), "alpha", "from 0 to 1", self.alpha)
        # Under 1, scattered matches would beat consecutive ones and scores would pass 1.
        valid = _is_within(self.weight, 1, MAX_WEIGHT)
        _require(valid, "weight", f"from 1 to {MAX_WEIGHT}", self.weight)
        _require(_is_whole(self.skip), "skip", "a whole number", self.skip)
        if self.reading.flavour == "rouge-score":
            for feature, asked in {
                "stop-word removal ('stopwords')": self.reading.stopwords,
                "length limit ('bytes', 'words')": self.reading.bytes or self.reading.words,
                "average over references ('multi')": self.multi == "average",
                "weighted F ('alpha')": self.alpha != 0.5,
            }.items():
                if asked:
                    raise _not_in_package(feature)

    @property
    def takes_best(self) -> bool:
        """Whether only the best reference counts."""
        return self.multi == "best" or self.reading.flavour == "rouge-score"


def settle_variant(variant: str | int, flavour: Flavour) -> str:
    """Return a variant's standard name: an n-gram size, or l, lsum, w, s or su."""
    name = re.sub(r"^rouge-?", "", str(variant).lower())
    if re.fullmatch(r"[1-9][0-9]{0,8}", name):
        _require(int(name) <= MAX_N, "n", f"at most {MAX_N}", int(name))
    elif name not in _LETTERED:
        valid = f"an n-gram size from 1 to {MAX_N}, {', '.join(_LETTERED)}"
        raise AuditError(f"unknown ROUGE variant {variant!r}. Valid: {valid}.")
    elif flavour != "rouge-score":
        # The Perl's L already goes line by line.
        return "l" if name == "lsum" else name
    elif name not in ("l", "lsum"):
        raise _not_in_package(f"ROUGE-{name.upper()}")
    return name


def check_choice(name: str, value: Any, valid: tuple[str, ...]) -> None:
    """Refuse a value that is not among an option's choices."""
    if value not in valid:
        raise AuditError(f"ROUGE's '{name}' cannot be {value!r}. {nearest(str(value), valid)}")


def _require(valid: bool, name: str, rule: str, value: Any) -> None:
    if not valid:
        raise AuditError(f"ROUGE's '{name}' must be {rule}, not {value!r}.")


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _is_within(value: Any, low: float, high: float) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and low <= float(value) <= high


def _not_in_package(feature: str) -> AuditError:
    return AuditError(
        f"flavour 'rouge-score' has no {feature}, because that package has none. "
        "Use flavour 'perl' or 'unicode'."
    )
