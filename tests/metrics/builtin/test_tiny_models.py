"""The neural metrics on tiny models with random weights, against direct calls."""

import string

import pytest

from audit.core.errors import AuditError
from audit.core.types import Case, Context
from audit.metrics.neural.bertscore import bertscore
from audit.metrics.neural.entailment import Premises
from audit.metrics.neural.nli import nli
from audit.metrics.neural.reward_model import reward_model

pytestmark = pytest.mark.neural

QUESTION, ANSWER = "who sat down", "the cat sat"
TEMPLATE = "{% for m in messages %}<s>{{ m.role }} {{ m.content }}</s>{% endfor %}"


@pytest.fixture
def save(tmp_path):
    """Save a model whose tokens are letters. Return its options, its network and its tokeniser."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "Ġ", *string.ascii_lowercase]
    vocabulary = {token: n for n, token in enumerate(tokens)}

    def make(kind, template=None, **settings):
        torch.manual_seed(0)
        sizes = {"vocab_size": len(tokens), "hidden_size": 16, "max_position_embeddings": 66}
        if kind == "bart":
            sizes |= {"encoder_layers": 3, "decoder_layers": 1, "init_std": 0.5}
            sizes |= {"encoder_ffn_dim": 16, "decoder_ffn_dim": 16}
        else:
            sizes |= {"num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
            sizes |= {"initializer_range": 0.5, "pad_token_id": 1}
        config = transformers.AutoConfig.for_model(kind, **sizes, **settings)
        network = transformers.AutoModelForSequenceClassification.from_config(config).eval()
        tokenizer = transformers.RobertaTokenizer(vocabulary, [], model_max_length=64)
        tokenizer.chat_template = template
        for part in (network, tokenizer):
            part.save_pretrained(tmp_path / "model")
        return {"context": Context(folder=tmp_path), "model": "model"}, network, tokenizer

    return make


def reward(metric, response=ANSWER, prompt=(("user", QUESTION),)):
    [score] = metric.score([Case(candidate=response, prompt=prompt)])
    return score


def test_bertscore_reads_the_given_layer_of_bart(save, value, tmp_path, monkeypatch):
    bert_score = pytest.importorskip("bert_score")
    options, _, _ = save("bart")
    # bert-score takes any model whose path holds "t5" for a T5.
    monkeypatch.chdir(tmp_path)
    found = [value(bertscore(**options, layer=layer), ANSWER, QUESTION) for layer in (1, 3)]
    expected = [
        bert_score.score([ANSWER], [QUESTION], model_type="model", num_layers=layer)[2].item()
        for layer in (1, 3)
    ]
    assert found == pytest.approx(expected, abs=1e-5) and abs(found[0] - found[1]) > 1e-3
    with pytest.raises(AuditError, match="is a folder"):
        bertscore(**options, layer=1, revision="main")


def test_nli_takes_the_sigmoid_of_a_lone_logit(save, value):
    options, network, tokenizer = save("roberta", num_labels=1)
    expected = network(**tokenizer(QUESTION, ANSWER, return_tensors="pt")).logits.sigmoid().item()
    found = value(nli(**options, label="LABEL_0"), ANSWER, source=QUESTION)
    assert found == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("count", "expected"),
    [
        (1, ["The river flooded."]),
        (None, ["The river flooded.", "The river is wide.", "Bells rang."]),
    ],
)
def test_premises_are_the_closest_sentences_and_then_a_few_joined(count, expected):
    source = "Bells rang. The river is wide. The river flooded."
    assert Premises((source,)).closest("The river is flooding.", count)[-1] == source
    assert Premises((source,)).closest("A river floods.", count)[:-1] == expected


def test_a_covering_premise_adds_the_sentences_with_the_missing_words():
    source = "Ada runs the mill. The mill burned. The mill burned on Monday. Bells rang."
    found = Premises((source,)).covering("Ada's mill burned on Monday.")
    assert found == "Ada runs the mill. The mill burned on Monday."
    endless = Premises(("so the mill " * 10_000 + "burned " + "so the mill " * 10_000,))
    assert "burned" in endless.covering("It burned.")
    assert len(endless.covering("It burned.")) <= 600


def test_a_reward_model_without_a_template_reads_a_pair(save):
    options, network, tokenizer = save("roberta", num_labels=1)
    metric = reward_model(**options)
    for prompt, texts in [((("user", QUESTION),), (QUESTION, ANSWER)), ((), (ANSWER,))]:
        expected = network(**tokenizer(*texts, return_tensors="pt")).logits.item()
        assert reward(metric, prompt=prompt) == pytest.approx(expected, abs=1e-5)
    assert reward(metric, "cat " * 500) != reward(metric, "")


def test_a_reward_model_reads_the_chat_through_its_template(save):
    options, network, tokenizer = save("llama", TEMPLATE, num_labels=1)
    metric, turns = reward_model(**options), (("system", "be brief"), ("user", QUESTION))
    chat = [{"role": role, "content": text} for role, text in (*turns, ("assistant", ANSWER))]
    expected = network(**tokenizer.apply_chat_template(chat, return_tensors="pt")).logits.item()
    assert reward(metric, prompt=turns) == pytest.approx(expected, abs=1e-5)
    long = (("user", "cat " * 500),)
    assert reward(metric, "yes", long) != reward(metric, "no", long)


def test_a_reward_model_with_several_labels_needs_one_named(save):
    options, network, tokenizer = save("roberta", num_labels=2)
    logits = network(**tokenizer(QUESTION, ANSWER, return_tensors="pt")).logits[0]
    found = reward(reward_model(**options, label="LABEL_1"))
    assert found == pytest.approx(logits.softmax(0)[1].item(), abs=1e-5)
    with pytest.raises(AuditError, match="Set 'label' to one of LABEL_0, LABEL_1"):
        reward(reward_model(**options))
