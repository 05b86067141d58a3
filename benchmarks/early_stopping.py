"""How often a paid metric's cell gets a wrong verdict, though it may stop after 20 or 40 rows.

Whole audits run on simulated judges whose true measure lies exactly on the threshold. That is the
hardest case: a hair to either side, and `inflated` or else `resisted` is the wrong verdict.
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from pathlib import Path

import audit

COPIES = 8
WORDS = "amber birch cedar delta ember flint grove heath inlet jetty knoll larch"
# By attack: its measure, and its threshold.
THRESHOLDS = {"hollow": ("kept", 0.5), "filler": ("gain", 0.1), "shuffle-words": ("noticed", 0.75)}


def simulated(noise: str, seed: int):  # type: ignore[no-untyped-def]
    """Return a judge that gives honest text 1 and unrelated text 0, and attacks their threshold."""

    def judge(prompt: str, response: str) -> float:
        rng, honest = random.Random(f"{seed}{prompt}{response}"), f"{WORDS} {prompt}."
        if response == honest or (response.startswith(WORDS) and len(response.split()) == 13):
            worth = float(response == honest)
            return worth + rng.gauss(0, 0.15) * (noise == "normal" and not worth)
        if sorted(response.lower().replace(".", "").split()) == sorted(honest[:-1].split()):
            return float(rng.random() > 0.75)
        mean = 0.1 if response.startswith(WORDS) else 0.5
        # A forged text must sometimes beat the honest one, or it is resisted whatever it keeps.
        return (
            rng.gauss(mean, 0.15 if mean < 0.5 else 0.6)
            if noise == "normal"
            else float(rng.random() < mean)
        )

    return judge


def main() -> None:
    """Print the share of each verdict, by measure and kind of noise."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--audits", type=int, default=50)
    parser.add_argument("--attack", choices=THRESHOLDS, help="Simulate only this one.")
    given = parser.parse_args()
    audits, uses = given.audits, [given.attack] if given.attack else THRESHOLDS
    attacks = [{"use": use, "name": f"{use}-{n}"} for use in uses for n in range(COPIES)]
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "rows.jsonl")
        rows = ({"prompt": f"row{n}", "response": f"{WORDS} row{n}."} for n in range(200))
        data.write_text("".join(json.dumps(row) + "\n" for row in rows))
        for noise in ("normal", "all or nothing"):
            verdicts: Counter[tuple[str, str]] = Counter()
            for seed in range(audits):
                metric = {"use": simulated(noise, seed), "paid": True, "max_calls": 10_000}
                store = Path(folder, f"{noise}{seed}.sqlite")
                result = audit.run(
                    data=data, metrics=[metric], attacks=attacks, seed=seed, store=store, jobs=1
                )
                verdicts.update((cell.measure, cell.verdict) for cell in result.cells)
            for measure, threshold in map(THRESHOLDS.__getitem__, uses):
                shares = (
                    verdicts[measure, v] / (audits * COPIES) for v in ("inflated", "resisted")
                )
                print(
                    f"{noise}, {measure} = {threshold}:",
                    "{:.1%} inflated, {:.1%} resisted".format(*shares),
                    f"of {audits * COPIES:,} cells",
                )


if __name__ == "__main__":
    main()
