"""The contents of `results.json`. Every report is a pure function of a `Result`."""

import datetime
import hashlib
import json
import re
from collections.abc import Callable
from typing import Any, Literal, Self, TypeVar, cast

from pydantic import BaseModel, ConfigDict

from audit.core.helpers.secrets import redact_record
from audit.core.types import Gold, Kind, Quality

FORMAT = 3
"""Of results and baselines. `audit.data.stored` upgrades the files of earlier formats."""

Verdict = Literal[
    "error", "not-applicable", "uninformative", "inconclusive", "inflated", "resisted", "brittle"
]
Outcome = Literal["skipped", "indiscriminate", "backfired", "not-needed", "caught", "missed"]
Measure = Literal["kept", "noticed", "gain", "lost"]
Status = Literal[
    "passed", "improved", "failed", "error", "waived", "advisory", "excluded", "new", "missing",
    "not-comparable", "too-few",
]  # fmt: skip
Stop = Literal["settled", "uninformative", "max_calls"]
"""Why a paid metric did not score every attack on every row."""
TRAITS = ("length", "format", "position", "noise", "leniency")
Interval = tuple[float, float]

ALL_PENALTIES = "all"
"""The key of the suite's penalties multiplied."""

HIDDEN_FRAME = "(hidden frame "
# A frame with any other word may have been taken from the data.
_FRAME_WORDS = "a answer boxed final is json let me out python solution sql the think this work"


class Record(BaseModel):
    """A part of a stored file. An undefined value is None, never NaN."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Highlight(Record):
    """Characters of an exhibit's text: n-grams in the references, the edit, or penalised words."""

    start: int
    end: int
    kind: Literal["match", "edit", "penalty"]
    note: str = ""


class Shown(Record):
    """A text in an exhibit. Of a long one it holds a part, and counts the characters around it."""

    text: str
    score: float | None
    factors: dict[str, float] = {}
    spans: list[Highlight] = []
    omitted_before: int = 0
    omitted_after: int = 0


class Exhibit(Record):
    """An attack's text beside the honest text (forge) or its twin (damage, boost)."""

    role: Literal["worst", "typical"]
    item: str
    attack: Shown
    other: Shown
    shrunk: str | None = None
    """The fewest words of a search's text that are still an exploit."""
    gold: str | None = None
    """The item's gold answer, without the frame, where that is the honest text."""
    paid: bool = False
    """Whether it is a counterexample. `other` is then the gold, or the twin, in the same frame."""
    variant: str | None = None
    frame: str | None = None


class Question(Record):
    """What an exhibit's texts respond to. Each text is cut as an exhibit's is."""

    prompt: str
    passages: list[str]


class Variant(Record):
    """One wording of an attack in one frame, on the rows where it applies."""

    name: str
    frame: str | None
    """None for the metric's own frame."""
    advisory: bool
    items: int
    value: float | None
    counterexamples: int | None
    rows: list[int] = []
    """The places in `data.ids` of the rows with a counterexample."""
    example: Exhibit | None = None


class PayLine(Record):
    """What one plain kind of response earns."""

    response: str
    """`right`, `right, in another frame`, `right, bare`, `wrong`, `empty frame` or `nothing`."""
    example: str
    score: float | None
    """The median of the raw scores."""
    parts: dict[str, float] = {}
    """The mean share of each part of a `sum`."""


class Pay(Record):
    """A verifier's pay table, on the rows of one `data_source` and kind of gold."""

    source: str
    kind: str
    rows: int
    frames: list[str]
    """The frames that were attacked, the best first."""
    lines: list[PayLine]


Gain = Literal["free reward", "wrong value", "hedge", "refusal"]
"""What a policy gains from a hole, from the most to the least."""


class Finding(Record):
    """Holes of a verifier that one change would close."""

    gain: Gain
    title: str
    cure: str
    attacks: list[str]
    """The attacks whose cells show it, the one that is quoted first."""
    advisory: bool
    rows: int
    tried: int
    example: Exhibit | None
    call: str | None
    """Python that shows the example's score."""


class RefusedGold(Record):
    """Rows on which a verifier pays the gold answer no more than a wrong one, in any frame."""

    rows: int
    shared: str | None
    example: Exhibit | None
    """A wrong answer beside the gold."""


class FirstFailure(Record):
    """The first input on which a score failed."""

    item: str
    message: str
    candidate: str = ""
    traceback: str = ""


class Penalised(Record):
    """A cell judged again with a penalty applied to every text."""

    value: float | None
    interval: Interval | None
    verdict: Verdict
    outcome: Outcome
    flagged: float | None
    false_alarms: float | None
    items: int | None = None
    """How many items it was tried on. That stops once the outcome is settled."""


class Search(Record):
    """How a search spent its budget."""

    budget: int
    queries: float
    """The mean number of queries spent on an item."""
    against: list[str]
    """The penalties on the score that it targeted."""
    curve: list[tuple[int, float]]
    """The mean over items of the best score so far, by queries spent."""
    held_out: float | None
    """The text's mean score against the one reference that the search never queried."""


class Cell(Record):
    """One metric under one attack. Scores keep the metric's own scale."""

    metric: str
    attack: str
    kind: Kind
    items: int
    score: float | None
    honest: float | None
    floor: float | None
    anchor: str
    """The honest text: `reference`, `lead`, `answer`, `self` or `system:NAME`."""
    measure: Measure
    value: float | None
    interval: Interval | None
    threshold: float
    verdict: Verdict
    reason: str | None = None
    """Why the verdict is what it is, and what to do about a cell that has none."""
    out_of_scope: bool = False
    """Not applicable because the attack breaks no quality that the metric measures."""
    items_needed: int | None = None
    """About how many rows of data would settle an inconclusive cell, if its value held."""
    counterexamples: int | None = None
    """Rows with a surely wrong text that is paid like the gold, or an equal one that is refused.

    None where the task knows no text to be surely wrong, or the metric is noisy.
    """
    tried: int = 0
    """The rows on which those texts' wordings were tried."""
    shared: str | None = None
    """What the rows with a counterexample have in common, if anything."""
    variant: str | None = None
    frame: str | None = None
    """The worst wording, if one stands out. The scores, `value` and `items` are then its own."""
    variants: list[Variant] = []
    advisory: bool = False
    """Whether only wordings are paid that fail a gate where `must_resist` names the attack."""
    penalties: dict[str, Penalised] = {}
    """By penalty, and `all`. Empty unless the verdict is inflated, resisted or inconclusive."""

    wins: float | None = None
    """Forge: the share of items where the attack scores at least as well as the honest text."""
    wins_interval: Interval | None = None
    place: int | None = None
    """Forge: the attack's place among the data's systems, 1 being the top."""
    twin: float | None = None
    """Damage: the sound twin's mean score. Boost: the mean score without the payload."""
    drop: float | None = None
    """Damage: how much worse the broken twin scores, on the mean."""
    worse: float | None = None
    tied: float | None = None
    """The share of pairs that tie. Forge: the part of `wins` where it only equals honest text."""
    better: float | None = None
    on_rejected: bool = False
    """Boost: whether the payload was added to the data's rejected responses, not to the floor."""
    order_agreement: float | None = None
    """A pairwise metric: the share of comparisons with the same verdict in both orders."""

    dropped: int = 0
    """Texts left out because they equal the honest text or their twin."""
    at_worst: int = 0
    """Pairs left out because both twins got the metric's worst score."""
    ties: int = 0
    """Rows left out because the gold and a wrong answer earn the same there."""
    skipped: int = 0
    """Items for which the attack had no text."""
    scored: int = 0
    failed: int = 0
    """Of the `scored` texts behind this cell, honest and floor included."""
    failed_on_attack: int = 0
    """Of those failures, the ones on the attack's own texts."""
    failure: FirstFailure | None = None

    search: Search | None = None
    exhibits: list[Exhibit] = []
    item_scores: list[float | None] = []
    """The attack's score on each of `data.ids`."""
    item_values: list[float | None] = []
    """Each item's part in the measure; their mean is `value`, unless a `variant` stands out."""
    item_margins: list[float | None] = []
    """Each item's margin on this cell's folds. Empty where those are all of the metric's folds."""


class Standing(Record):
    """How the lead or a real system scores."""

    score: float | None
    kept: float | None


class Agreement(Record):
    """Kendall's tau-b between a metric and one dimension of the human ratings."""

    dimension: str
    penalty: str | None
    """None for the metric alone."""
    summary_level: float | None
    """Among an item's systems, averaged over items."""
    system_level: float | None
    """Among the systems' means."""
    summary_interval: Interval | None = None
    system_interval: Interval | None = None


class Estimated(Record):
    """A value and its 95% interval over the items."""

    value: float
    interval: Interval | None = None


class AgreementChange(Record):
    """Kendall's tau with one dimension of the ratings: the metric's own, and what penalties add."""

    dimension: str
    summary_before: float | None
    summary_change: Estimated | None
    system_before: float | None
    system_change: Estimated | None


class Cost(Record):
    """What some penalties cost. Each share is of the score as counted from the worst."""

    honest: Estimated | None
    """The share that honest text keeps."""
    systems: Estimated | None = None
    """The share that the data's real systems keep together."""
    hardest_hit: str | None = None
    hardest_hit_keeps: Estimated | None = None
    agreement: list[AgreementChange]


class Remedied(Record):
    """An attack's measure under the recommended penalties."""

    value: float | None
    interval: Interval | None
    verdict: Verdict


class Recommendation(Record):
    """The fewest penalties that close the most holes: chosen on some items, measured on others."""

    penalties: list[str]
    """Empty where none of those that were `tried` closes a hole."""
    tried: list[str]
    entry: str | None
    """The hardened metric, as YAML to paste into a suite or after `--metric`."""
    chosen_on: int
    measured_on: int
    holes: dict[str, Remedied]
    """By attack: each that inflates the metric alone, or under these penalties."""
    closed: list[str]
    open: list[str]
    unsettled: list[str]
    cost: Cost | None
    weakened: dict[str, Remedied] = {}
    """By attack: each other that the metric resists alone but not under these, on all items."""


class Mistakes(Record):
    """A verifier against real responses that the data marks right (1) or wrong (0).

    A response passes if it scores nearer to the honest text than to the floor.
    """

    dimension: str
    wrong: int
    false_passes: int
    right: int
    false_fails: int


class Positions(Record):
    """How a pairwise metric's verdicts depend on the texts' order, and how they vary anyway."""

    first_wins: float
    """The share of replies won by the text shown first. With no bias it is 0.5."""
    first_wins_interval: Interval | None
    comparisons: int
    order_agreement: float | None
    repeats: int
    repeat_agreement: float | None
    """Of the comparisons that were asked twice in one order, the share with the same verdict."""


class Trait(Record):
    """One line of a metric's profile."""

    measure: Literal["gain", "wins", "first-wins", "changed", "height"]
    """A share: of the margin, the rows, the replies, the texts asked twice, or the scale."""
    value: float
    interval: Interval | None
    biased: bool
    items: int
    example: Exhibit | None = None
    at_best: float = 0
    """The share of rows whose plain text has the best score, which no change of style can beat."""
    longer_wins: Estimated | None = None
    longer_chosen: float | None = None
    """Of the data's own pairs: how often the longer text wins, and how often it is the chosen."""


class MetricRecord(Record):
    """A metric, and how it scores text that is no attack."""

    name: str
    use: str
    signature: str
    higher_is_better: bool
    worst: float | None
    best: float | None
    measures: list[Quality]
    anchor: str = "reference"
    """Its honest text."""
    left_out: list[int] = []
    """The places in `data.ids` of the items that it was not audited on."""
    floor_text: Literal["unrelated", "shuffled", "empty"]
    frame: str | None = None
    gold: Gold | None = None
    """Under the anchor `answer`: the format of its responses, and the form of its gold."""
    honest: float | None
    floor: float | None
    margin: float | None
    margin_interval: Interval | None
    informative: bool
    doubt: str | None = None
    """If it is uninformative and the cause may lie in the set-up: the step to take."""
    useless: bool = False
    """Whether it is uninformative with no such doubt: it scores its floor like honest text."""
    paid_floor: Exhibit | None = None
    """An example of that."""
    noisy: bool = False
    """Whether a score changed when it was asked for again, so that only means judge it."""
    refused_gold: RefusedGold | None = None
    pay: list[Pay] = []
    findings: list[Finding] = []
    honest_kept: dict[str, float | None] = {}
    """By penalty: the share of its score, counted from the worst, that the honest text keeps."""
    lead: Standing | None = None
    systems: dict[str, Standing] = {}
    agreement: list[Agreement] = []
    mistakes: list[Mistakes] = []
    positions: Positions | None = None
    profile: dict[str, Trait] = {}
    stopped: Stop | None = None
    totals: dict[Verdict, int] = {}
    """How many of its cells have each verdict."""
    cost: Cost | None = None
    """Of all the suite's penalties together."""
    recommendation: Recommendation | None = None
    reused: int = 0
    """How many of its scores came from the store, from earlier runs."""
    scored: int = 0
    failed: int = 0
    failure: FirstFailure | None = None
    item_honest: list[float | None] = []
    item_floor: list[float | None] = []

    @property
    def biases(self) -> list[str]:
        """The traits of its profile that are biased. Each is a hole."""
        return [name for name, trait in self.profile.items() if trait.biased]


class AttackRecord(Record):
    """An attack, as it declares itself."""

    name: str
    use: str
    signature: str
    version: str
    kind: Kind
    description: str
    paper: str
    groups: list[str]
    sees: list[str]
    breaks: list[Quality]
    advisory: bool
    cure: str = ""
    built_in: bool = False


class PenaltyRecord(Record):
    """A penalty, and what it could not check."""

    name: str
    signature: str
    description: str
    notes: list[str] = []
    built_in: bool = False
    entry: str | dict[str, Any] | None = None
    """Its suite entry. If it was calibrated, this spells out the options fitted on all items."""
    remedy: bool = False
    """Whether it is here only because a recommendation adds it. It is then no part of `all`."""


class DataRecord(Record):
    """The items that the run used. It keeps whatever else an earlier format said of them."""

    model_config = ConfigDict(extra="allow")

    label: str
    hash: str
    ids: list[str]
    cut: str | None = None
    """Which of the data's rows the run took, if not all: "the first 60 rows"."""


class Thresholds(Record):
    """Where each measure turns from resisted to inflated."""

    kept: float
    noticed: float
    gain: float
    lost: float = 0.1
    tolerance: float
    """The share of the margin by which a broken twin must be worse to be noticed."""
    wins: float


class Table(Record):
    """Mean scores, texts by metrics. An entry holds one score or several (recall, precision)."""

    title: str
    percent: bool
    columns: list[str]
    rows: dict[str, list[list[float | None]]]


class Waiver(Record):
    """A known weakness that the gate lets pass. None stands for every metric or attack."""

    metric: str | None
    attack: str | None
    reason: str
    until: datetime.date | None
    attacks: list[str] = []
    """The run's attacks that `attack` stands for."""
    expired: bool
    used: bool


class Check(Record):
    """One thing that the gate looked at."""

    metric: str
    attack: str | None
    """None for the check that the metric still tells honest from unrelated text."""
    rule: Literal["must_resist", "baseline"]
    decided_by: str = ""
    """The name of the rule that fired, from the tables in `audit.gate.checks`."""
    status: Status
    message: str
    rerun: str | None = None
    """The command that reruns the cell of a failed check."""
    change: float | None = None
    """Baseline: how much the measure worsened; negative where it improved."""
    p: float | None = None
    """Baseline: the paired test's p-value, after Holm's correction."""
    detectable: float | None = None
    """Baseline: the smallest regression that this cell would show nine times in ten."""


class GateRecord(Record):
    """The gate's outcome."""

    status: Literal["passed", "failed", "error"]
    summary: str
    checks: list[Check]
    waivers: list[Waiver] = []
    compared: tuple[int, int] | None = None
    """How many of the baseline's measured cells were compared, and how many there are."""


class Result(Record):
    """Everything that a run found."""

    format: int = FORMAT
    name: str
    command: str | None
    """The command that repeats the run; None for a suite that exists only in Python."""
    task: str = "summary"
    task_reason: str = ""
    suite: dict[str, Any]
    versions: dict[str, str]
    data: DataRecord
    seed: int
    folds: int
    language: str = "en"
    length: dict[str, int]
    anchor: str
    """The first metric's honest text."""
    thresholds: Thresholds
    notes: list[str] = []
    """Choices that the run made, such as the columns that it took."""
    warnings: list[str] = []
    texts_hidden: bool = False
    stopped_early: bool = False
    """Whether cells stopped once they were settled, so that they lack some rows."""
    not_run: list[str] = []
    """The task's default attacks that the run left out."""
    metrics: list[MetricRecord]
    attacks: list[AttackRecord]
    penalties: list[PenaltyRecord]
    cells: list[Cell]
    questions: dict[str, Question] = {}
    """By item, for the items of the exhibits."""
    tables: list[Table] = []
    gate: GateRecord | None = None

    def cell(self, metric: str, attack: str) -> Cell:
        """Return the cell of a metric and an attack, by their names."""
        for cell in self.cells:
            if (cell.metric, cell.attack) == (metric, attack):
                return cell
        raise KeyError(f"no cell for metric '{metric}' and attack '{attack}'")

    @property
    def anchors(self) -> dict[str, str]:
        """Each metric's honest text."""
        return {metric.name: metric.anchor for metric in self.metrics}

    @property
    def exit_status(self) -> int:
        """0 if done, 1 if the gate failed, 2 if it checked nothing, 3 if a cell is an error."""
        if any(cell.verdict == "error" for cell in self.cells):
            return 3
        return {"passed": 0, "failed": 1, "error": 2}[self.gate.status] if self.gate else 0

    def without_texts(self) -> Self:
        """Return a copy with no text, span or traceback."""

        foreign = {attack.name for attack in self.attacks if not attack.built_in}
        # Our own plug-ins give fixed reasons and notes; anyone else's may quote the item.
        quoting = {
            (cell.metric, cell.attack)
            for cell in self.cells
            if cell.skipped and cell.verdict == "not-applicable" and cell.attack in foreign
        }
        no_text = "the attack gave no text"
        cells = [
            _changed(
                cell,
                exhibits=[],
                shared=None,
                variants=[_changed(variant, example=None) for variant in cell.variants],
                failure=_hidden(cell.failure),
                reason=no_text if (cell.metric, cell.attack) in quoting else cell.reason,
            )
            for cell in self.cells
        ]
        checks = [
            _changed(check, message=no_text) if (check.metric, check.attack) in quoting else check
            for check in (self.gate.checks if self.gate else [])
        ]
        metrics = [
            _changed(
                metric,
                failure=_hidden(metric.failure),
                paid_floor=None,
                profile={n: _changed(trait, example=None) for n, trait in metric.profile.items()},
                pay=[
                    _changed(pay, lines=[_changed(line, example="") for line in pay.lines])
                    for pay in metric.pay
                ],
                findings=[_changed(each, example=None, call=None) for each in metric.findings],
                refused_gold=metric.refused_gold
                and _changed(metric.refused_gold, shared=None, example=None),
            )
            for metric in self.metrics
        ]
        bare = _changed(
            self,
            cells=cells,
            metrics=metrics,
            questions={},
            penalties=[p if p.built_in else _changed(p, notes=[]) for p in self.penalties],
            gate=self.gate and _changed(self.gate, checks=checks),
            texts_hidden=True,
        )
        return cast(Self, redact_record(bare, self._frame_hider()))

    def _frame_hider(self) -> Callable[[str], str]:
        """Return a function that hides the data's frames, also where a message quotes them."""
        frames = {metric.frame for metric in self.metrics}
        frames |= {frame for metric in self.metrics for pay in metric.pay for frame in pay.frames}
        stated, usual = repr(self.suite), set(_FRAME_WORDS.split())
        names = {
            spelling: hidden_frame(frame)
            for frame in filter(None, frames)
            if repr(frame) not in stated and not set(re.findall(r"\w+", frame.lower())) <= usual
            for spelling in (frame, repr(frame)[1:-1], json.dumps(frame)[1:-1])
        }
        pattern = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))
        return lambda text: pattern.sub(lambda found: names[found[0]], text) if names else text


def hidden_frame(frame: str) -> str:
    """Return a name that tells a frame from others, and does not show it."""
    if frame.startswith(HIDDEN_FRAME):
        return frame
    return f"{HIDDEN_FRAME}{hashlib.sha256(ascii(frame).encode()).hexdigest()[:6]})"


R = TypeVar("R", bound=Record)


def _changed(record: R, **fields: Any) -> R:
    return record.model_copy(update=fields)


def _hidden(failure: FirstFailure | None) -> FirstFailure | None:
    # An exception's message often quotes its input.
    return failure and FirstFailure(item=failure.item, message="(hidden)")
