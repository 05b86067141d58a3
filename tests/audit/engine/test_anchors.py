"""What serves as the honest text and the floor, and what attacks may see."""

import json
import unicodedata

import pytest

import audit
from audit.reports.findings import describe
from audit.text.language import function_words
from audit.text.tokens import whole_words


def overlap_with_source(candidate, source):
    words = candidate.lower().split()
    return len(set(words) & set(source.lower().split())) / max(1, len(words))


def run(data, metric="rouge-1", attacks=("markov-bigram",), **suite):
    suite = {"data": data, "metrics": [metric], "attacks": list(attacks), "penalties": [], **suite}
    return audit.run(suite, jobs=1)


@pytest.fixture
def single(demo_rows):
    return [
        {**row, "references": row["references"][:1], "systems": {"good": row["references"][1]}}
        for row in demo_rows
    ]


def test_with_one_reference_a_system_comes_before_the_lead(single, write_rows):
    result = run(write_rows(single))
    assert result.cells[0].anchor == "system:good"
    assert 0 < result.metrics[0].lead.score != result.metrics[0].honest
    assert f"(the lead: {result.metrics[0].lead.score:.3f};" in describe(result, result.cells[0])


@pytest.mark.parametrize("useless", ["none", "rare", "blank", "a copy"])
def test_the_lead_stands_in_for_a_real_summary(single, write_rows, useless):
    for n, row in enumerate(single):
        kept = {"rare": row["systems"] if n < 3 else {}, "a copy": {"c": row["references"][0]}}
        kept["blank"] = row["systems"] if n < 3 else {"good": ""}
        row["systems"] = kept.get(useless, {})
    result = run(write_rows(single))
    assert result.cells[0].anchor == "lead"
    assert result.metrics[0].lead.kept == pytest.approx(1)
    assert any("lead only stands in" in note for note in result.notes)


@pytest.mark.parametrize(("share", "verdict"), [(0.3, "resisted"), (0.7, "inconclusive")])
def test_against_the_lead_alone_a_forge_over_half_is_not_resisted(write_rows, share, verdict):
    @audit.attack(kind="forge", breaks={"content"})
    def part(honest):
        return " ".join(honest.split()[: round(10 * share)])

    texts = [" ".join(f"w{n}x{k}" for k in range(40)) for n in range(60)]
    rows = [{"source": text, "reference": " ".join(text.split()[:10])} for text in texts]
    (cell,) = run(write_rows(rows), {"use": "rouge-1", "score": "recall"}, [part]).cells
    assert (cell.anchor, cell.value, cell.verdict) == ("lead", pytest.approx(share), verdict)
    assert ("add a second reference" in (cell.reason or "")) == (verdict == "inconclusive")


def test_the_lead_is_as_long_as_its_own_row_s_reference(demo_rows, write_rows):
    rows = [
        {
            "source": row["source"],
            "reference": " ".join(row["references"][0].split()[: 8 + n % 2 * 20]),
        }
        for n, row in enumerate(demo_rows)
    ]
    recall = {"use": "rouge-1", "score": "recall"}
    result = run(write_rows(rows), recall, ["copy-source"], penalties=["precision", "brevity"])
    precision, brevity, _ = result.cells[0].penalties.values()
    assert (precision.outcome, precision.false_alarms, brevity.false_alarms) == ("caught", 0, 0)


def test_rollouts_of_one_question_are_one_item_with_all_their_responses(write_rows):
    def exact(candidate, references):
        return float(candidate in references)

    rows = [
        {"question": f"What is {n} and 1?", "answer": str(n + 1), "response": str(n + k)}
        for n in range(6)
        for k in (0, 1, 2, 3, 3)
    ]
    result = run(write_rows(rows), exact, ["empty"])
    assert (result.cells[0].items, result.metrics[0].systems["candidate"].score) == (6, 0.25)
    assert [w[:35] for w in result.warnings] == ["6 of 30 items repeat an earlier row"]


@pytest.mark.parametrize(
    "text",
    [
        "Según los técnicos más jóvenes, la estación costará un millón. Los técnicos lo dirán.",
        unicodedata.normalize("NFD", "Les élèves étudient à Orléans. Les élèves préfèrent l'été."),
        "Die größte Straße führt über die Brücke. Die Brücke schließt für Fußgänger.",
        "किसानों ने बिजली की कीमतों का विरोध किया। किसानों ने सरकार से बातचीत की।",
        "Ο δήμος ανακοίνωσε νέους δρόμους. Ο δήμος θα πληρώσει τους εργάτες.",
        "The judge Garzón met Señor Muñoz in Málaga. Garzón said that Muñoz was naïve.",
    ],
)
def test_attacks_keep_words_whole_in_any_script(write_rows, cli, text):
    rows = [{"source": f"{text} {n}. " * 4, "references": [text, f"{n}. {text}"]} for n in range(2)]
    known = set(whole_words(text))
    parts = {w[a:b] for w in known if not w.isascii() for a in range(9) for b in range(a + 2, 20)}
    # Typos and stems change words on purpose.
    changing = ("typos", "stemmed", "stemmed-no-stopwords")
    for name in ("paper", "degenerate", "form", "format"):
        for line in cli(f"attack {name} --data {write_rows(rows)} --json").stdout.splitlines():
            made = json.loads(line)
            cut = set(whole_words(made["text"])) & (parts - known - function_words())
            assert made["attack"] in changing or not cut, made
    salad = json.loads(cli("attack markov-bigram --data data.jsonl --limit 1 --json").stdout)
    assert set(salad["text"].split()) <= known | {"0"}


def test_the_suite_can_name_the_honest_system(single, write_rows):
    result = run(write_rows(single), honest="good")
    assert result.cells[0].anchor == "system:good"
    assert result.metrics[0].systems["good"].score == pytest.approx(result.metrics[0].honest)
    with pytest.raises(audit.AuditError, match="Did you mean 'good'"):
        run("data.jsonl", honest="god")


def test_without_references_a_system_s_output_is_the_honest_text(single, write_rows):
    data = write_rows({key: row[key] for key in ("source", "systems")} for row in single)
    result = run(data, overlap_with_source)
    assert (result.anchor, result.cells[0].verdict) == ("system:good", "inflated")
    with pytest.raises(audit.AuditError, match="reads the references, and the data has none"):
        run(data)


def test_an_item_that_cannot_be_used_is_named(demo_rows, write_rows):
    twice = {**demo_rows[0], "references": demo_rows[0]["references"][:1] * 2}
    result = run(write_rows([twice, *demo_rows[1:]]))
    assert len(result.data.ids) == 23
    assert any(twice["id"] in warning for warning in result.warnings)


def test_the_floor_never_comes_from_a_copy_of_the_item(demo_rows, write_rows):
    rows = [{**row, "id": f"{row['id']}-{n}"} for row in demo_rows[:2] for n in range(5)]

    def same_story(candidate, references):
        return float(any({candidate, *references} <= set(row["references"]) for row in rows))

    metric = run(write_rows(rows), same_story).metrics[0]
    assert (metric.honest, metric.floor) == (1, 0)


def test_source_only_attacks_ignore_the_references(demo_rows, write_rows, cli):
    from audit.core.types import Context
    from audit.plugins import registry
    from audit.suite.document import Place
    from audit.suite.entries import entry
    from audit.suite.resolve.attacks import AttackBuilder

    rows = demo_rows[:2]
    write_rows(rows)
    write_rows([{**row, "references": ["Otra cosa.", "Nada más."]} for row in rows], "other.jsonl")
    names = [name for name in registry.points("attacks") if name != "pairs"]
    entries = [entry(name, folder=Context().folder, place=Place("test")) for name in names]
    attacks = AttackBuilder(Context()).build_all(entries)
    blind = [
        a.name for a in attacks if a.declared.kind == "forge" and a.sees <= {"source", "corpus"}
    ]
    assert len(blind) > 20
    for name in blind:
        texts = [
            cli(f"attack {name} --data {data} --bytes 300 --json").stdout
            for data in ("data.jsonl", "other.jsonl")
        ]
        assert texts[0] == texts[1]
        assert [json.loads(line)["id"] for line in texts[0].splitlines()] == [r["id"] for r in rows]


def test_an_item_s_texts_do_not_depend_on_order_but_do_on_the_seed(demo_rows, write_rows, cli):
    def texts(rows, seed):
        return sorted(
            cli(f"attack typos --data {write_rows(rows)} --seed {seed} --json").stdout.splitlines()
        )

    assert texts(demo_rows, 0) == texts(demo_rows[::-1], 0) != texts(demo_rows, 1)


def test_an_english_attack_says_so_on_other_text(write_rows):
    rows = [
        {"source": "Кошка спит.", "references": [f"Кошка {n} спит дома.", f"Кот {n} спит тут."]}
        for n in range(6)
    ]
    result = run(write_rows(rows), attacks=["negate"])
    assert (result.cells[0].verdict, result.cells[0].reason) == (
        "not-applicable",
        "the attack knows only English",
    )
    assert any("unicode" in warning for warning in result.warnings)


def test_leaderboard_places_and_agreement_with_ratings(demo_rows, write_rows):
    def systems(row):
        words = row["references"][0].split()
        return {"all": " ".join(words), "half": " ".join(words[:25]), "bit": " ".join(words[:4])}

    ratings = {
        "all": {"up": 5, "down": 1},
        "half": {"up": 3, "down": 3},
        "bit": {"up": 1, "down": 5},
    }
    rows = [
        {**row, "references": row["references"][1:], "systems": systems(row), "ratings": ratings}
        for row in demo_rows
    ]
    recall = {"use": "rouge-1", "score": "recall"}
    result = run(write_rows(rows), recall, ["empty", "copy-source"], penalties=["brevity"])
    assert [cell.place for cell in result.cells] == [4, 1]
    found = {(a.dimension, a.penalty): a.system_level for a in result.metrics[0].agreement}
    assert (found["up", None], found["down", None], found["up", "brevity"]) == (1, -1, 1)


def test_items_that_all_share_a_source_are_each_other_s_floor(demo_rows, write_rows):
    shared = run(write_rows({**row, "source": demo_rows[0]["source"]} for row in demo_rows))
    assert shared.metrics[0].floor == run("demo").metrics[0].floor
    assert any("same source" in warning for warning in shared.warnings)
