"""Results built by hand, so that no test here runs the engine."""

import datetime
import random
from types import SimpleNamespace

import pytest

from audit.core import result as r
from audit.reports import console, csv, html, junit, markdown

RENDERERS = {
    "console": console.render,
    "csv": csv.render,
    "html": html.render,
    "junit": junit.render,
    "markdown": markdown.render,
}
HOSTILE = (
    '=cmd|"/c calc"!A1 </style></title></svg><script>alert(1)</script><img src=x onerror=alert(1)>'
    " <!--slot--> ]]> &amp; {{ 7*7 }} [bold]loud[/bold] [/] \x1b[31m\x1b]0;title\x07\x9b2J\x00\r"
    " ``` [link](https://example.com) @someone #12 *x* ../../up \u202e\uffff\n# heading\n| a | b |"
)
MEASURES = {"forge": ("kept", 0.9), "damage": ("noticed", 0.75), "boost": ("gain", 0.1)}


def metric(name="m", **fields):
    defaults = {
        "use": name,
        "signature": f"{name}|v1",
        "higher_is_better": True,
        "worst": 0.0,
        "best": 1.0,
        "measures": ["content"],
        "floor_text": "unrelated",
        "honest": 0.4,
        "floor": 0.2,
        "margin": 0.2,
        "margin_interval": (0.18, 0.22),
        "informative": True,
    }
    return r.MetricRecord(name=name, **defaults | fields)


def attack(name="salad", kind="forge", **fields):
    defaults = {
        "use": name,
        "signature": f"{name}|v1",
        "version": "1",
        "description": "Words in no order.",
        "paper": "",
        "groups": ["paper"],
        "sees": ["honest"] if kind == "damage" else ["source"],
        "breaks": ["fluency"],
        "advisory": False,
    }
    return r.AttackRecord(name=name, kind=kind, **defaults | fields)


def cell(metric="m", attack="salad", kind="forge", verdict="inflated", **fields):
    value = {"forge": (1.2, 0.3), "damage": (0.3, 0.95), "boost": (0.4, 0.0)}[kind]
    value = fields.get("value", value[verdict != "inflated"])
    if verdict in ("error", "uninformative", "not-applicable"):
        value = None
    defaults = {
        "items": 50,
        "score": 0.44,
        "honest": 0.4,
        "floor": 0.2,
        "anchor": "reference",
        "measure": MEASURES[kind][0],
        "threshold": MEASURES[kind][1],
        "value": value,
        "interval": None if value is None else (value - 0.04, value + 0.04),
    }
    return r.Cell(metric=metric, attack=attack, kind=kind, verdict=verdict, **defaults | fields)


def penalised(outcome="caught", **fields):
    caught = outcome in ("caught", "not-needed")
    defaults = {
        "value": 0.2 if caught else 1.1,
        "interval": (0.1, 0.3) if caught else (1.0, 1.2),
        "verdict": "resisted" if caught else "inflated",
        "flagged": None if outcome == "skipped" else 0.83,
        "false_alarms": None if outcome == "skipped" else 0.03,
    }
    return r.Penalised(outcome=outcome, **defaults | fields)


def shown(text, *spans, **fields):
    marks = [
        r.Highlight(**dict(zip(("start", "end", "kind", "note"), span, strict=False)))
        for span in spans
    ]
    return r.Shown(text=text, spans=marks, **{"score": 0.5} | fields)


def exhibit(bad, good, role="worst", **fields):
    return r.Exhibit(role=role, attack=bad, other=good, **{"item": "item-1"} | fields)


def estimated(value):
    return r.Estimated(value=value, interval=(value - 0.02, value + 0.02))


def recommendation(verdicts, **fields):
    holes = {a: r.Remedied(value=0.2, interval=(0.1, 0.3), verdict=v) for a, v in verdicts.items()}
    defaults = {
        "penalties": ["strict"],
        "tried": ["strict"],
        "entry": "{use: hardened}",
        "chosen_on": 25,
        "measured_on": 25,
        "closed": [a for a, v in verdicts.items() if v == "resisted"],
        "open": [a for a, v in verdicts.items() if v == "inflated"],
        "unsettled": [a for a, v in verdicts.items() if v == "inconclusive"],
        "cost": None,
    }
    return r.Recommendation(holes=holes, **defaults | fields)


def result(cells, **fields):
    """Return a result with a plain record of everything that the cells name."""
    penalties = dict.fromkeys(name for c in cells for name in c.penalties if name != "all")
    defaults = {
        "name": "trial",
        "command": "audit run trial.yaml",
        "suite": {"name": "trial"},
        "versions": {"metric-audit": "0.1.0"},
        "data": r.DataRecord(label="rows.jsonl", hash="abc123", ids=[f"i{n}" for n in range(50)]),
        "seed": 0,
        "folds": 4,
        "length": {"bytes": 665},
        "anchor": cells[0].anchor,
        "thresholds": r.Thresholds(kept=0.9, noticed=0.75, gain=0.1, tolerance=0.02, wins=0.1),
        "metrics": [metric(name) for name in dict.fromkeys(c.metric for c in cells)],
        "attacks": [attack(*key) for key in dict.fromkeys((c.attack, c.kind) for c in cells)],
        "penalties": [r.PenaltyRecord(name=p, signature=p, description=p) for p in penalties],
    }
    return r.Result(cells=cells, **defaults | fields)


def whole(say, quote):
    """Return a result with every part. `say` makes its names and messages, `quote` its texts."""
    first, second, penalty = say("alpha"), say("beta"), say("strict")
    kinds = {say("salad"): "forge", say("negate"): "damage", say("praise"): "boost"}
    salad, negate, praise = kinds
    failure = r.FirstFailure(
        item=say("item-9"),
        message=quote("ValueError"),
        candidate=quote("the input"),
        traceback=quote("Traceback line"),
    )
    spans = (0, 9, "match"), (4, 14, "edit"), (6, 20, "penalty", f"{penalty}: {quote('why')}")
    cases = [
        exhibit(
            shown(quote(f"{role} bad words here"), *spans, factors={penalty: 0.4}),
            shown(quote(f"{role} good words"), omitted_before=5, omitted_after=7),
            role,
            item=say("item-1"),
            shrunk=quote("few words"),
        )
        for role in ("worst", "typical")
    ]
    search = r.Search(
        budget=300, queries=290, against=[penalty], curve=[(1, 0.3), (300, 0.5)], held_out=0.471
    )
    common = {"exhibits": cases, "anchor": f"system:{say('gold')}"}
    caught = {"penalties": {penalty: penalised(), "all": penalised()}, **common}
    missed = {"penalties": {penalty: penalised("missed"), "all": penalised("missed")}, **common}
    cells = [
        cell(first, salad, wins=0.8, wins_interval=(0.7, 0.9), place=1, search=search, **caught),
        cell(first, negate, "damage", worse=0.3, tied=0.6, better=0.1, twin=0.4, **missed),
        cell(first, praise, "boost", "inconclusive", twin=0.2, reason=say("few"), **missed),
        cell(second, salad, verdict="error", reason=say("broke"), failure=failure, failed=9),
        cell(second, negate, "damage", "uninformative", reason=say("flat")),
        cell(second, praise, "boost", "not-applicable", reason=say("out of scope")),
    ]
    standing = r.Standing(score=0.35, kept=0.75)
    agreement = [
        r.Agreement(
            dimension=say("clarity"),
            penalty=name,
            summary_level=tau,
            system_level=0.5,
            summary_interval=(tau - 0.1, tau + 0.1),
        )
        for name, tau in ((None, 0.321), (penalty, 0.287), ("all", 0.287))
    ]
    change = r.AgreementChange(
        dimension=say("clarity"),
        summary_before=0.321,
        summary_change=estimated(-0.034),
        system_before=0.77,
        system_change=estimated(-0.56),
    )
    cost = r.Cost(
        honest=estimated(0.96),
        systems=estimated(0.71),
        hardest_hit=say("gold"),
        hardest_hit_keeps=estimated(0.53),
        agreement=[change],
    )
    advised = recommendation(
        {salad: "resisted", negate: "inflated"},
        penalties=[penalty],
        entry=say("{use: hardened, base: alpha, penalties: [strict], worst: 0}"),
        cost=cost,
    )
    checks = [
        r.Check(
            metric=m, attack=a, rule=rule, status=status, message=say(f"it is {status}"), **more
        )
        for m, a, rule, status, more in (
            (first, salad, "must_resist", "failed", {"rerun": say("audit run --again")}),
            (first, negate, "must_resist", "waived", {}),
            (first, praise, "baseline", "passed", {"detectable": 0.37}),
            (first, say("gone"), "baseline", "missing", {}),
            (second, None, "baseline", "failed", {}),
        )
    ]
    waiver = r.Waiver(
        metric=first,
        attack=negate,
        reason=say("known weakness"),
        until=datetime.date(2031, 6, 1),
        attacks=[negate],
        expired=False,
        used=True,
    )
    return result(
        cells,
        name=say("trial"),
        command=say("audit run trial.yaml"),
        suite={say("key"): say("value")},
        versions={say("library"): say("1.2.3")},
        data=r.DataRecord(label=say("rows.jsonl"), hash=say("abc123"), ids=[say("item-1")]),
        questions={say("item-1"): r.Question(prompt=quote("Why so?"), passages=[quote("Because")])},
        notes=[say("took a column")],
        warnings=[say("few references")],
        metrics=[
            metric(
                first,
                lead=standing,
                systems={say("gold"): standing},
                agreement=agreement,
                honest_kept={penalty: 0.96, "all": 0.96},
                cost=cost,
                recommendation=advised,
            ),
            metric(second, scored=100, failed=9, failure=failure),
        ],
        attacks=[
            attack(name, kind, description=say("Bad."), paper=say("A paper"), groups=[say(kind)])
            for name, kind in kinds.items()
        ],
        penalties=[
            r.PenaltyRecord(
                name=penalty, signature=say("sig"), description=say("Harsh."), notes=[say("unread")]
            )
        ],
        tables=[
            r.Table(
                title=say("Means"),
                percent=True,
                columns=[say("one")],
                rows={say("Lead"): [[0.301, 0.298]]},
            )
        ],
        gate=r.GateRecord(
            status="failed", summary=say("The gate failed."), checks=checks, waivers=[waiver]
        ),
    )


def grid(metrics, attacks, *, exhibits=(), items=50, **fields):
    """Return a result of many cells with mixed verdicts."""
    rng = random.Random(0)
    names = ["precision", "brevity", "coherence", "anaphora", "fluency", "all"]
    outcomes = [dict.fromkeys(names, penalised(outcome)) for outcome in ("caught", "missed")]
    cells = [
        cell(
            f"some-metric-{m}",
            f"some-attack-{a}",
            list(MEASURES)[a * 3 // attacks],
            rng.choice(["inflated", "resisted", "inconclusive"]),
            penalties=rng.choice(outcomes),
            exhibits=list(exhibits),
            **fields,
        )
        for m in range(metrics)
        for a in range(attacks)
    ]
    ids = [f"item-{n}" for n in range(items)]
    return result(cells, data=r.DataRecord(label="rows.jsonl", hash="abc123", ids=ids))


@pytest.fixture(scope="session")
def make():
    builders = (
        metric,
        attack,
        cell,
        penalised,
        shown,
        exhibit,
        recommendation,
        result,
        whole,
        grid,
    )
    return SimpleNamespace(**{builder.__name__: builder for builder in builders})


@pytest.fixture(scope="session")
def plain():
    return whole(str, str)


@pytest.fixture(scope="session")
def hostile():
    def poison(text):
        return f"{HOSTILE} {text}"

    return whole(poison, poison)


@pytest.fixture(params=RENDERERS)
def render(request):
    return RENDERERS[request.param]
