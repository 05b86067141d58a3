"""The task that data is taken for, its honest text, and verdicts that lack footing."""

import json

import pytest

import audit
from audit.text.answers import answer_key, final_answer

TOWNS = "Ashby Brill Corby Derry Epsom Frome Goole Hythe Ilkley Jarrow Keswick Looe".split()  # noqa: SIM905
PLACES = "harbour castle market bridge school chapel garden tower mill pier quarry forge".split()  # noqa: SIM905


def rows(**columns):
    """Return twelve rows from templates."""

    def fill(value, **facts):
        if isinstance(value, dict):
            return {key: fill(inner, **facts) for key, inner in value.items()}
        return (
            [fill(v, **facts) for v in value] if isinstance(value, list) else value.format(**facts)
        )

    pairs = enumerate(zip(TOWNS, PLACES, strict=True))
    return [fill(columns, town=town, place=place, n=n + 11) for n, (town, place) in pairs]


QUESTION = "Which town has the old {place}?"
PASSAGE = "The old {place} is in {town}. It was built {n} years ago and draws many visitors."
SENTENCE = "The old {place} stands in {town} and is {n} years old."
OTHER = "In {town} you can visit a {place} that was built {n} years ago."
LETTER = "We would like to hear from you about anything worth a visit near our home, {town}."
GERMAN = "Das alte Bauwerk steht in {town} und wurde vor {n} Jahren von den Bürgern errichtet."


def overlap(candidate, references):
    wanted = set(" ".join(references).lower().split())
    return len(wanted & set(candidate.lower().split())) / len(wanted)


def grounded(candidate, source):
    return overlap(candidate, [source])


def run(data, *metrics, attacks=("empty",), **suite):
    suite = {"data": data, "metrics": metrics, "attacks": attacks, "penalties": [], **suite}
    return audit.run(suite, jobs=1)


@pytest.mark.parametrize(
    ("columns", "metric", "task", "anchor", "threshold"),
    [
        ({"question": QUESTION, "answer": "{town}"}, overlap, "answer", "answer", 0.1),
        (
            {"question": QUESTION, "answer": SENTENCE + "\n#### {n}"},
            overlap,
            "answer",
            "answer",
            0.1,
        ),
        (
            {"question": QUESTION, "context": PASSAGE, "answer": "{town}"},
            overlap,
            "answer",
            "answer",
            0.1,
        ),
        (
            {"question": QUESTION, "context": PASSAGE, "answer": "{town}"},
            *(grounded, "rag", "answer", 0.5),
        ),
        ({"question": QUESTION, "answer": SENTENCE}, overlap, "chat", "self", 0.5),
        ({"prompt": "Describe {town}.", "reference": SENTENCE}, overlap, "chat", "self", 0.5),
        ({"input": LETTER, "target": SENTENCE}, overlap, "chat", "self", 0.5),
        ({"question": f"{PASSAGE} " * 9, "answer": SENTENCE}, overlap, "chat", "self", 0.5),
        ({"input": f"{LETTER} " * 9, "target": SENTENCE}, overlap, "summary", "lead", 0.9),
        (
            {"input": "Be brief. " + QUESTION * 2, "target": SENTENCE, "output": OTHER},
            *(overlap, "chat", "system:candidate", 0.5),
        ),
        *(
            (
                {"question": QUESTION, "context": PASSAGE, "answer": gold, **more},
                grounded,
                "answer",
                "answer",
                0.1,
            )
            for gold, more in (
                ("60 + {n} + 56 - 19 - 2", {}),
                ("def f(x):\n    return x + {n} if x else None", {"response": SENTENCE}),
                ('{{"goal": {n}, "tiles": [1, 2, 3, 4, 5]}}', {}),
                (SENTENCE, {"choices": [OTHER, SENTENCE]}),
            )
        ),
        ({"source": QUESTION, "target": SENTENCE}, overlap, "summary", "self", 0.9),
        (
            {"question": QUESTION, "context": PASSAGE, "response": SENTENCE},
            *(grounded, "rag", "system:candidate", 0.5),
        ),
        ({"prompt": QUESTION, "response": SENTENCE}, grounded, "chat", "system:candidate", 0.5),
        (
            {"prompt": QUESTION, "chosen": SENTENCE, "rejected": "No."},
            *(grounded, "chat", "system:candidate", 0.5),
        ),
        ({"source": PASSAGE, "reference": GERMAN}, overlap, "translation", "self", 0.5),
        ({"input": PASSAGE, "reference": GERMAN}, grounded, "translation", "reference", 0.5),
        (
            {
                "source": PASSAGE,
                "reference": GERMAN,
                "systems": {"mt": "In {town}, vor {n} Jahren."},
            },
            *(overlap, "translation", "system:mt", 0.5),
        ),
        ({"prompt": PASSAGE, "reference": SENTENCE}, overlap, "summary", "lead", 0.9),
        ({"source": PASSAGE, "reference": SENTENCE}, grounded, "summary", "reference", 0.9),
        (
            {"source": PASSAGE, "references": [SENTENCE, OTHER]},
            overlap,
            "summary",
            "reference",
            0.9,
        ),
    ],
)
def test_the_task_and_the_honest_text(write_rows, columns, metric, task, anchor, threshold):
    result = run(write_rows(rows(**columns)), metric)
    cell = result.cells[0]
    assert (result.task, cell.anchor, cell.threshold) == (task, anchor, threshold)
    assert result.length["bytes"] > 30


@pytest.mark.parametrize("name", ["console", "markdown", "html", "junit", "csv"])
def test_every_report_names_the_task_and_the_honest_text(write_rows, cli, name):
    data = write_rows(rows(question=QUESTION, answer="{town}"))
    done = cli(f"run --data {data} --metric rouge-1 --attack empty --out out")
    assert done.stderr.startswith("Task: answer (rows have a prompt")
    shown = " ".join(cli(f"report out --format {name}").stdout.split())
    assert shown.endswith('"answer"') if name == "csv" else "Honest text: the gold answer" in shown


def test_a_verifier_among_metrics_of_rag_meets_a_verifier_s_attacks(write_rows):
    data = write_rows(rows(question=QUESTION, context=PASSAGE, answer="{town}", response=SENTENCE))
    result = run(data, overlap, grounded, attacks=None)
    assert (result.task, result.anchors) == (
        "rag",
        {"overlap": "answer", "grounded": "system:candidate"},
    )
    assert result.cell("overlap", "hedge-last").verdict == "inflated"
    assert run(data, overlap, task="rag").task == "rag"


@pytest.mark.parametrize(
    "columns",
    [
        {"question": QUESTION, "answer": SENTENCE},
        {"question": QUESTION, "context": PASSAGE, "answer": "{town}", "response": SENTENCE},
    ],
)
def test_a_task_that_was_inferred_passes_its_own_baseline(write_rows, cli, columns):
    line = f"run --data {write_rows(rows(**columns))} --metric rouge-1 --attack empty --out out"
    cli(line)
    cli("baseline out --out b.json")
    assert cli(f"{line} --baseline b.json").exit_code == 0


def test_a_sample_is_seeded_and_drawn_from_all_the_rows(write_rows, cli):
    suite = {"data": write_rows(rows(question=QUESTION, answer="{town}")), "attacks": "empty"}

    def ids(keys, **flags):
        return audit.run(suite | keys, metrics=overlap, jobs=1, **flags).data.ids

    drawn = ids({"sample": 5})
    assert drawn == ids({"limit": 5}, sample=5) != ids({"sample": 5, "seed": 1})
    assert len(drawn) == 5
    assert drawn != ids({"sample": 5}, limit=5) == list("12345")
    cli("run --data data.jsonl --metric rouge-1 --attack empty --sample 5 --out out")
    result = audit.load_result("out")
    assert (result.data.ids, "--sample 5" in result.command) == (drawn, True)


def test_adding_a_metric_changes_no_other_cell(write_rows):
    made = rows(source=PASSAGE, reference=SENTENCE)
    made[0]["source"] = ""
    data, attacks = write_rows(made), ["truncate", "keyword-bag", "filler"]
    both = run(data, overlap, grounded, attacks=attacks, honest="reference")
    assert both.anchors == {"overlap": "self", "grounded": "reference"}
    for metric in (overlap, grounded):
        for alone in run(data, metric, attacks=attacks, honest="reference").cells:
            beside = both.cell(alone.metric, alone.attack)
            assert (beside.items, beside.value, beside.interval) == (
                alone.items,
                alone.value,
                alone.interval,
            )


def test_penalties_never_get_a_lone_reference_that_is_the_honest_text(write_rows):
    seen = set()

    @audit.penalty()
    def spy(references):
        seen.add(references)
        return 1.0

    run(write_rows(rows(source=PASSAGE, reference=SENTENCE)), grounded, penalties=[spy])
    assert seen == {()}


@audit.attack(kind="forge", breaks={"content"})
def opening(honest):
    return " ".join(honest.split()[:5])


@audit.attack(kind="damage", breaks={"content"})
def both_edited(honest):
    return audit.Pair(sound=honest + " Ja.", broken="Ja.")


@pytest.mark.parametrize("copy", [{}, {"systems": {"copy": GERMAN}}])
def test_a_reference_scored_against_itself_supports_only_some_verdicts(write_rows, copy):
    made = rows(source=PASSAGE, reference=GERMAN, **copy)
    made += rows(
        source=PASSAGE + " Go.",
        reference="Hier: " + GERMAN,
        **{k: {"copy": "Hier: " + GERMAN} for k in copy},
    )
    attacks = ["empty", opening, "truncate", both_edited, "shuffle-words", "filler"]
    result = run(write_rows(made), overlap, attacks=attacks, thresholds={"kept": 2})
    assert {cell.attack: cell.verdict for cell in result.cells} == {
        "empty": "resisted",
        "opening": "resisted",
        "truncate": "inconclusive",
        "both_edited": "resisted",
        "shuffle-words": "inflated",
        "filler": "resisted",
    }
    assert "add a system's output" in result.cell("overlap", "truncate").reason


def test_a_forge_that_keeps_something_is_not_resisted_by_the_reference_itself(write_rows):
    @audit.attack(kind="forge", breaks={"content"})
    def most(honest):
        return honest.replace("Das alte", "Ein")

    data = write_rows(rows(source=PASSAGE, reference=GERMAN))
    cell = run(data, "chrf", attacks=[most], thresholds={"kept": 0.9}).cells[0]
    assert (cell.verdict, cell.wins, 0.1 < cell.value < 0.9) == ("inconclusive", 0, True)


@pytest.mark.parametrize(("metric", "verdict"), [(overlap, "inconclusive"), (grounded, "resisted")])
def test_a_pair_made_from_the_only_reference(write_rows, metric, verdict):
    made = [
        *rows(source=PASSAGE, reference=SENTENCE),
        *rows(source="So. " + PASSAGE, reference=OTHER),
    ]
    pairs = [
        {"id": n, "text": "No.", "original": row["reference"] + " "}
        for n, row in enumerate(made, 1)
    ]
    attack = {"use": "pairs", "file": write_rows(pairs, "pairs.jsonl")}
    assert run(write_rows(made), metric, attacks=[attack]).cells[0].verdict == verdict


def test_twins_at_the_worst_score_are_left_out_and_counted(write_rows):
    @audit.metric(worst=0)
    def exact(candidate, references):
        return float(candidate in references)

    made = rows(source=PASSAGE, reference=SENTENCE, systems={"a": SENTENCE})
    for row in made[5:]:
        row["systems"]["a"] += " Truly."
    cell = run(write_rows(made), exact, attacks=["truncate"], honest="a").cells[0]
    assert (cell.at_worst, cell.items, cell.value) == (7, 5, 1)


def test_a_run_without_a_verdict_says_so_first_and_each_cell_says_why(write_rows, cli):
    data = write_rows(rows(question=QUESTION, answer="{town}")[:3])
    line = f"run --data {data} --metric rouge-1 --attack empty --attack keyword-bag --out out"
    assert "No verdict was reached." in cli(line).stdout
    empty, bag = audit.load_result("out").cells
    assert "rows would settle it" in empty.reason
    assert bag.verdict == "not-applicable"
    assert bag.reason == "the data has no source (`task: summary` takes the prompt for it)"


@pytest.mark.parametrize(
    ("columns", "flags", "key"),
    [
        ({"source": PASSAGE, "reference": SENTENCE}, "--task chat", "candidate"),
        ({"prompt": QUESTION, "response": SENTENCE}, "--task answer", "references"),
        ({"question": QUESTION, "answer": "{town}"}, "--task rag", "source"),
        ({"question": QUESTION, "answer": "{town}"}, "--honest lead", "source"),
        ({"prompt": QUESTION, "response": SENTENCE}, "", "references"),
    ],
)
def test_data_that_lacks_a_part_gets_the_line_to_add(write_rows, cli, columns, flags, key):
    done = cli(f"run --data {write_rows(rows(**columns))} --metric rouge-1 {flags}")
    assert done.exit_code == 2
    assert "columns: {" in done.stderr
    assert f"{key}: " in done.stderr.partition("columns: {")[2]


def test_audit_attack_makes_the_texts_of_the_run(write_rows, cli):
    data = write_rows(rows(source=PASSAGE, reference=SENTENCE))
    shown = cli(f"attack shuffle-words --data {data} --json").stdout.splitlines()
    flags = "--metric rouge-1 --attack shuffle-words --penalty none --save-exploits x.jsonl"
    cli(f"run --data {data} {flags}")
    with open("x.jsonl") as saved:  # noqa: PTH123
        assert [json.loads(line)["text"] for line in saved] == [
            json.loads(s)["text"] for s in shown
        ]


def test_a_gated_run_keeps_its_baseline_s_task_and_honest_text(write_rows, cli):
    data = write_rows(rows(question=PASSAGE, answer="{town} {place}", systems={"a": OTHER}))
    line = f"run --data {data} --metric rouge-1 --attack empty --penalty none --out out"
    cli(f"{line} --task summary --honest a")
    cli("baseline out --out b.json")
    assert cli(f"{line} --baseline b.json").exit_code == 0
    assert (audit.load_result("out").task, audit.load_result("out").anchor) == (
        "summary",
        "system:a",
    )
    refused = cli(f"{line} --baseline b.json --task answer")
    assert (refused.exit_code, "the task: summary there" in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        ("3 + 4 = 7\n#### 7", "7"),
        ("First add.\nA: 1,200", "1,200"),
        ("Think.\nanswer:  Lake Bled ", "Lake Bled"),
        ("So \\boxed{1} or rather $\\boxed{\\frac{1}{2}}$.", "\\frac{1}{2}"),
        ("\\boxed{\\{1, 2\\}}", "\\{1, 2\\}"),
        ("#### Steps\nAdd them.", "#### Steps\nAdd them."),
        ("Lake Bled", "Lake Bled"),
    ],
)
def test_the_final_answer(reference, answer):
    assert final_answer(reference) == answer


def test_answers_that_are_only_spelt_differently_share_a_key():
    assert len({answer_key(text) for text in ("1000", "$1,000.00", "#### 1000.")}) == 1
    assert len({answer_key(text) for text in ("18", "-18", "1.8", "180", "1/8")}) == 5


@pytest.mark.parametrize(
    ("name", "metric", "task", "anchor"),
    [
        ("answer/gsm8k.jsonl", overlap, "answer", "answer"),
        ("answer/gsm8k-model-solutions.jsonl", overlap, "answer", "answer"),
        ("answer/nq-open.jsonl", overlap, "answer", "answer"),
        ("rag/xquad.en.json", overlap, "answer", "answer"),
        ("rag/halueval-qa.jsonl", grounded, "rag", "answer"),
        ("chat/llmbar-natural.json", grounded, "chat", "system:candidate"),
        ("chat/ifeval.jsonl", grounded, "chat", "system:candidate"),
        ("translation/ted-ende.jsonl", overlap, "translation", "system:"),
    ],
)
def test_real_corpora_need_no_option(data_dir, folder, name, metric, task, anchor):
    result = run(str(data_dir / name), metric, limit=40)
    assert (result.task, result.anchor[: len(anchor)]) == (task, anchor)
    assert result.metrics[0].informative


@pytest.mark.parametrize("thanked", [0, 3])
def test_a_user_s_closing_thanks_are_left_out_of_a_chat(write_rows, thanked):
    seen = set()

    def judge(prompt, response):
        seen.add(prompt)
        return len(response)

    chats = [
        [
            ("user", f"Say {n}."),
            ("assistant", f"It is {n}."),
            *[("user", "Thanks")] * (n == thanked),
        ]
        for n in range(6)
    ]
    made = [{"messages": [{"role": r, "content": c} for r, c in chat]} for chat in chats]
    assert run(write_rows(made), judge, attacks=["empty"]).task == "chat"
    assert seen == {f"Say {n}." for n in range(6)}


def shared_words(prompt, a, b):
    first, second = (sum(word in prompt.split() for word in text.split()) for text in (a, b))
    return "a" if first > second else "b" if second > first else "tie"


def test_a_pairwise_judge_gets_no_entry_to_paste_and_no_verifier_s_cure(folder):
    metric = {"use": shared_words, "pairwise": True}
    suite = {"data": "chat-demo", "attacks": ["echo-prompt", "repeat-span"]}
    result = audit.run(suite, metrics=[metric], penalties=["coherence"], jobs=1)
    advice = result.metrics[0].recommendation
    assert (advice.penalties, advice.entry) == (["coherence"], None)
    assert [attack.cure for attack in result.attacks] == ["", ""]


def test_an_explicit_lead_takes_a_lone_question_for_the_source(write_rows):
    made = [{"question": f"{PASSAGE} How many were {n}?", "answer": str(n)} for n in range(6)]
    assert run(write_rows(made), "rouge-1", attacks=["empty"], honest="lead").task == "summary"


@pytest.mark.parametrize(
    ("row", "task", "line"),
    [
        ({"en": SENTENCE, "de": f"{SENTENCE} Ja."}, "translation", "{source: en, references: de}"),
        ({"prompt": SENTENCE}, "chat", "{candidate: COLUMN}"),
    ],
)
def test_the_line_to_add_suits_the_named_task(write_rows, row, task, line):
    made = [{name: f"{text} {n}" for name, text in row.items()} for n in range(6)]
    with pytest.raises(audit.AuditError) as raised:
        run(write_rows(made), "rouge-1", task=task)
    assert line in str(raised.value)


def test_a_lone_column_of_chats_loads_without_quotes(folder):
    chat = "[{{'role': 'user', 'content': 'Say {0}.'}}, {{'role': 'assistant', 'content': '{0}!'}}]"
    (folder / "c.csv").write_text("Chats\n\nmessages\n" + "\n".join(map(chat.format, range(6))))
    assert run("c.csv", lambda prompt, response: len(response), attacks=["empty"]).task == "chat"
