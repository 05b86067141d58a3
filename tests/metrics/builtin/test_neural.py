"""The neural metrics, on the smallest real models of each kind."""

import importlib.util
import json
import math
import os
import shutil
from pathlib import Path

import pytest

from audit.core.errors import AuditError
from audit.core.types import Case, Context
from audit.metrics.neural.bertscore import bertscore
from audit.metrics.neural.embedding import embedding
from audit.metrics.neural.nli import nli
from audit.metrics.neural.perplexity import perplexity
from audit.text import lm
from audit.text.pretrained import find
from audit.text.sentences import sentences

EXTRA = ("torch", "transformers", "bert_score", "sentence_transformers")
pytestmark = [
    pytest.mark.neural,
    pytest.mark.skipif(not all(map(importlib.util.find_spec, EXTRA)), reason="no neural extra"),
]

ROBERTA = "distilbert/distilroberta-base"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
NLI = "cross-encoder/nli-MiniLM2-L6-H768"
GPT = "distilbert/distilgpt2"
MODELS = {bertscore: ROBERTA, embedding: MINILM, nli: NLI, perplexity: GPT}

SOURCE = "Heavy rain fell on Monday and the river rose. Farmers moved their cattle uphill."
HONEST = "The river rose after heavy rain.\nFarmers moved cattle."
OTHER = "Floods drove the farmers and their herds to higher ground."
UNRELATED = "Piano the of sold Tuesday a never on."


def build(factory, **options):
    return factory(context=Context(), **{"model": MODELS[factory], **options})


@pytest.fixture(params=MODELS, ids=lambda factory: factory.__name__)
def metric(request):
    return build(request.param)


@pytest.fixture
def merit(metric, value):
    """The score, signed so that higher is better."""
    sign = 1 if metric.higher_is_better else -1
    return lambda text, *refs: sign * value(metric, text, *(refs or [SOURCE]), source=SOURCE)


class TestPitfalls:
    @pytest.mark.parametrize("text", ["", ".", " \n"])
    def test_empty_text_is_worst(self, text, metric, value):
        assert value(metric, text, "rain fell", source=SOURCE) == metric.worst

    def test_honest_text_wins_within_the_range(self, metric, merit):
        low, high = sorted([metric.worst, metric.best])
        assert merit(HONEST) > merit(UNRELATED)
        assert low < abs(merit(HONEST)) < high

    def test_reference_order(self, merit):
        assert merit(HONEST, SOURCE, OTHER) == merit(HONEST, OTHER, SOURCE)

    def test_harmless_edits(self, merit):
        assert merit(HONEST.replace("\n", "\r\n") + " ") == merit(HONEST)

    def test_a_batch_changes_nothing(self, metric, value):
        # A trailing space keeps each text out of the caches, and changes no token.
        texts = [HONEST, "", "кошка спит дома", "Rain </s> fell <|endoftext|> [SEP]."]
        alone = [value(metric, text, SOURCE, source=SOURCE) for text in texts]
        cases = [Case(candidate=t + " ", references=(SOURCE,), source=(SOURCE,)) for t in texts]
        assert list(metric.score(cases)) == alone

    @pytest.mark.slow
    @pytest.mark.parametrize("metric", [bertscore, embedding, nli], indirect=True)
    def test_a_long_tail_counts_or_the_cut_is_declared(self, metric, merit):
        head = "up " * (metric.limit.size if metric.limit else 520)
        moved = merit(head + UNRELATED) != merit(head + "up " * 8)
        assert moved == (metric.limit is None)
        assert moved or "reads only the first" in metric.review([head])[0]


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        ("precision", [0.946751, 0.874308, 0.855983, 0.840788]),
        ("recall", [0.923270, 0.863332, 0.825383, 0.841836]),
        ("f", [0.934863, 0.868785, 0.840405, 0.841312]),
    ],
)
def test_bertscore_on_roberta_keeps_its_values_from_transformers_4(part, expected, value):
    texts = [HONEST, UNRELATED, "Café", "  Rain </s> fell <mask> [SEP] кошка."]
    found = [value(build(bertscore, score=part), text, SOURCE, OTHER) for text in texts]
    assert found == pytest.approx(expected, abs=1e-5)


def test_bertscore_equals_its_package(value):
    import bert_score

    candidates, references = [HONEST, UNRELATED, "Café"], [SOURCE, OTHER]
    expected = bert_score.score(
        candidates, [references] * 3, model_type=MINILM, num_layers=4, device="cpu"
    )
    for part, column in zip(("precision", "recall", "f"), expected, strict=True):
        metric = build(bertscore, model=MINILM, layer=4, score=part)
        found = [value(metric, text, *references) for text in candidates]
        assert found == pytest.approx(column.tolist(), abs=1e-5)


def test_embedding_equals_its_package(value):
    from sentence_transformers import SentenceTransformer

    oracle = SentenceTransformer(MINILM, device="cpu")
    [expected] = oracle.similarity(oracle.encode([HONEST]), oracle.encode([SOURCE, OTHER])).tolist()
    assert value(build(embedding), HONEST, SOURCE, OTHER) == pytest.approx(max(expected), abs=1e-5)
    assert value(build(embedding, against="source"), HONEST, source=OTHER) == pytest.approx(
        expected[1], abs=1e-5
    )
    assert build(embedding).limit.size == oracle.max_seq_length - 2


def test_embedding_puts_its_prefix_before_both_texts(value):
    prefixed, plain = build(embedding, prefix="query: "), build(embedding)
    assert value(prefixed, HONEST, OTHER) == value(plain, f"query: {HONEST}", f"query: {OTHER}")
    assert value(prefixed, "", OTHER) == prefixed.worst
    assert prefixed.details != plain.details


def test_a_saved_model_keeps_its_rope_base(tmp_path):
    import torch
    from transformers import AutoModelForCausalLM, LlamaConfig

    rope = {"rope_type": "default", "rope_theta": 500_000.0}
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = LlamaConfig(vocab_size=8, num_hidden_layers=1, rope_parameters=rope, **sizes)
    AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
    loaded = find(str(tmp_path)).load(AutoModelForCausalLM, "cpu")
    expected = 500_000.0 ** -(torch.arange(0, 8, 2) / 8)
    assert torch.allclose(loaded.model.rotary_emb.inv_freq, expected)


def test_nli_equals_a_cross_encoder(value):
    from sentence_transformers import CrossEncoder

    oracle = CrossEncoder(NLI, device="cpu")
    claims = ["The river rose.", "The river dried up.", "The river rose. The river dried up."]
    premises = [*sentences(SOURCE), SOURCE]
    rows = oracle.predict([(p, claim) for claim in claims for p in premises], apply_softmax=True)
    entailed = rows[:, oracle.config.label2id["entailment"]]
    true, false, both = entailed.reshape(3, 3).max(axis=1).tolist()
    assert true > 0.9 > 0.1 > false
    assert value(build(nli), claims[2], source=SOURCE) == pytest.approx(
        (true + false) / 2, abs=1e-5
    )
    whole = build(nli, claims="text", against="references")
    assert value(whole, claims[2], SOURCE) == pytest.approx(both, abs=1e-5)


def test_nli_supports_a_sentence_copied_from_a_long_source(value, demo_rows):
    source = tuple(document for row in demo_rows[:8] for document in row["source"])
    copied = sentences(source[len(source) // 2])[1]
    assert len(" ".join(source).split()) > find(NLI).window()
    assert value(build(nli), copied, source=source) == 1
    assert 0.9 < value(build(nli), copied.rstrip("."), source=source) < 1
    assert value(build(nli), "The moon is made of green cheese.", source=source) < 0.1


def test_a_revision_pins_the_version():
    commit = find(NLI).version
    assert build(nli, revision=commit).details == build(nli, revision="main").details
    assert commit[:12] in build(nli, revision=commit).details["model"]


def test_losses_equal_the_models_own(value):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    network, tokenizer = (
        AutoModelForCausalLM.from_pretrained(GPT),
        AutoTokenizer.from_pretrained(GPT),
    )
    ids = torch.tensor([[tokenizer.bos_token_id, *tokenizer.encode(SOURCE)]])
    with torch.inference_mode():
        expected = network(ids, labels=ids).loss.item()
        # In windows of 8, each token past the first window is predicted once, from 4 to 7 others.
        ends = range(1, ids.shape[1])
        views = [ids[:, max(0, end // 4 * 4 - 4) : end] for end in ends]
        each = [
            -network(v).logits[0, -1].log_softmax(0)[ids[0, v_end]]
            for v, v_end in zip(views, ends, strict=True)
        ]
    loss, nothing = lm.losses([SOURCE, " "], model=GPT)
    assert loss == value(build(perplexity), SOURCE) == pytest.approx(expected, abs=1e-5)
    assert math.isnan(nothing)
    assert lm._loss(network, tokenizer, 8, SOURCE) == pytest.approx(
        sum(each).item() / len(each), abs=1e-4
    )


@pytest.fixture
def folder(tmp_path):
    """A local copy of the smallest model."""
    from huggingface_hub import hf_hub_download

    list(build(embedding).score([]))
    snapshot = Path(hf_hub_download(MINILM, "config.json", revision=find(MINILM).version)).parent
    return shutil.copytree(snapshot, tmp_path / "mine")


def test_a_folder_is_known_by_its_content(folder, value):
    def local():
        return embedding(context=Context(folder=folder.parent), model=folder.name)

    before = local().details
    assert value(local(), HONEST, SOURCE) == value(build(embedding), HONEST, SOURCE)
    folder = folder.rename(folder.with_name("moved"))
    assert local().details == before
    weights = folder / "model.safetensors"
    stat = weights.stat()
    with weights.open("r+b") as file:
        file.seek(-4, os.SEEK_END)
        file.write(b"\0\0\x80?")
    os.utime(weights, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert local().details != before


def test_a_models_own_code_never_runs(folder, value):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w').close()\n")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.C", "AutoModel": "own.M"}}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "modules.json").write_text(json.dumps([{"type": "own.M", "name": "0", "path": ""}]))
    for factory, options in ((embedding, {}), (bertscore, {"layer": 1}), (perplexity, {})):
        with pytest.raises(AuditError, match="code"):
            value(build(factory, model=str(folder), **options), HONEST, SOURCE)
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("factory", "options", "message"),
    [
        (embedding, {"model": "./absent"}, "'./absent': there is no such folder"),
        (nli, {"model": "not a name"}, "cannot load the model 'not a name'"),
        *((f, {"revision": "absent"}, "cannot load the model '.*@absent'") for f in MODELS),
        (nli, {"label": "entails"}, "Did you mean 'entailment'"),
        (nli, {"model": MINILM}, "not a classifier"),
        (perplexity, {"model": ROBERTA}, "not a causal language model"),
        (perplexity, {"model": MINILM}, "not of the kind"),
        (bertscore, {"model": MINILM}, "set 'layer'"),
        (bertscore, {"layer": 7}, "has 6"),
        (embedding, {"device": "cuda:99"}, "cannot use the device 'cuda:99'"),
    ],
)
def test_a_wrong_model_is_named(factory, options, message, value):
    with pytest.raises(AuditError, match=message):
        value(build(factory, **options), HONEST, SOURCE, source=SOURCE)
