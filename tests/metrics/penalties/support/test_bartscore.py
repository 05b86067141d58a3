"""`bartscore`, and `support` with a model, on a tiny BART with random weights."""

import json

import pytest

from audit.core.errors import AuditError
from audit.core.types import Case, Context, Failure
from audit.metrics.neural.bartscore import bartscore, summariser
from audit.metrics.penalties.support.entry import support
from audit.text.pretrained import find

pytestmark = pytest.mark.neural

WINDOW = 32
SOURCE = "rain fell and the river rose"
TEXTS = ["the river rose", "rain fell and fell", "the cattle rose"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Return the model's folder, the model and its tokeniser."""
    transformers = pytest.importorskip("transformers")
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    words = ["<s>", "<pad>", "</s>", "<unk>", *SOURCE.split(), "cattle"]
    inner = Tokenizer(models.WordLevel({word: i for i, word in enumerate(words)}, "<unk>"))
    inner.pre_tokenizer = pre_tokenizers.Whitespace()
    inner.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=inner)
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 16}
    config = transformers.BartConfig(
        vocab_size=len(words),
        d_model=16,
        max_position_embeddings=WINDOW,
        init_std=1.5,
        **{f"{side}_{name}": n for side in ("encoder", "decoder") for name, n in sizes.items()},
    )
    torch.manual_seed(0)
    network = transformers.BartForConditionalGeneration(config).eval()
    folder = tmp_path_factory.mktemp("bart")
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder), network, tokenizer


def scores(tiny, texts, source=SOURCE):
    metric = bartscore(context=Context(), model=tiny[0])
    return list(metric.score([Case(candidate=t, source=(source,) * bool(source)) for t in texts]))


@pytest.mark.parametrize("source", [SOURCE, "cattle fell", "the rain " * WINDOW])
def test_it_equals_the_loss_that_transformers_gives(tiny, source):
    _, network, tokenizer = tiny

    def ids(text):
        return tokenizer(text, truncation=True, max_length=WINDOW, return_tensors="pt").input_ids

    expected = [-network(input_ids=ids(source), labels=ids(text)).loss.item() for text in TEXTS]
    assert scores(tiny, TEXTS, source) == pytest.approx(expected, abs=1e-3)


def test_edge_cases(tiny):
    assert scores(tiny, ["", " ."]) == [-20, -20]
    assert scores(tiny, [" the\r\nriver  rose\n"]) == scores(tiny, ["the river rose"])
    assert scores(tiny, ["rain \ud800"])[0] < 0
    assert scores(tiny, ["rain"], source="") == [Failure("the item has no source")]


def test_tokens_point_into_the_text(tiny):
    scorer, text = summariser(find(tiny[0]), None), "\n the \r\n river rose "
    tokens = scorer.tokens((scorer.windows(SOURCE)[0], text))
    assert [text[token.start : token.end] for token in tokens] == ["", "the", "river", "rose", ""]


def test_support_adds_the_loss_to_its_rules(tiny):
    cases = [Case(candidate=text, source=(SOURCE,)) for text in TEXTS]
    both = zip(support(cases=cases), support(cases=cases, model=tiny[0]), strict=True)
    for (plain, modelled), score in zip(both, scores(tiny, TEXTS), strict=True):
        added = modelled.terms["unsupported"] - plain.terms["unsupported"]
        assert added == pytest.approx(0.02 * (-score - 1))


def test_support_reads_past_the_first_window(tiny):
    source = "the rain " * WINDOW + "cattle fell and the river rose " * 5
    [found] = support(cases=[Case(candidate=TEXTS[0], source=(source,))], model=tiny[0])
    assert found.terms["model"] < 0.02 * (-scores(tiny, TEXTS[:1], source)[0] - 1)


def test_another_kind_of_model_is_refused(tiny, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "gpt2"}))
    with pytest.raises(AuditError, match="not an encoder-decoder"):
        bartscore(context=Context(), model=str(tmp_path))
