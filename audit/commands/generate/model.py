"""Running an encoder-decoder or a causal language model on the items of a corpus."""

import re
from dataclasses import dataclass
from typing import Any

from audit.core.errors import AuditError
from audit.core.types import Item, joined
from audit.data import Corpus
from audit.text.language import identify
from audit.text.pretrained import Checkpoint, quiet

_FIELD = re.compile(r"\{(source|prompt)\}")
# Reading a huge source only to cut it would be slow, and few tokens are as long as this.
_CHARACTERS_A_TOKEN = 20
_SAMPLE_ITEMS = 50


@dataclass(kw_only=True)
class TextGenerator:
    """A loaded model, and the way in which an item is put to it."""

    model: Any
    tokenizer: Any
    template: str | None
    """None gives the model the item's own prompt, after its source if it has both."""
    room: int
    """The most tokens of input."""
    max_tokens: int
    cut: int = 0
    """How many inputs were too long so far."""

    def __call__(self, item: Item) -> str:
        """Return the model's output, without sampling."""
        import torch

        inputs = torch.tensor([self._fitted(item)], device=self.model.device)
        with quiet(), torch.inference_mode():
            [output] = self.model.generate(
                inputs,
                attention_mask=torch.ones_like(inputs),
                max_new_tokens=self.max_tokens,
                min_length=min(self.model.generation_config.min_length or 0, self.max_tokens),
                do_sample=False,
            )
        new = output if self.model.config.is_encoder_decoder else output[inputs.shape[1] :]
        return str(self.tokenizer.decode(new, skip_special_tokens=True)).strip()

    def _fitted(self, item: Item) -> list[int]:
        """Return the input's tokens. Too long an input loses its source's end, then its start."""
        whole = "\n\n".join(item.source)
        source = whole[: _CHARACTERS_A_TOKEN * self.room]
        with quiet():
            tokens = self._tokens(item, source)
            self.cut += len(tokens) > self.room or source != whole
            while len(tokens) > self.room and source:
                source = source[: len(source) * self.room // len(tokens)]
                tokens = self._tokens(item, source)
        return tokens[-self.room :]

    def _tokens(self, item: Item, source: str) -> list[int]:
        turns = list(item.prompt)
        if self.template or not turns:
            prompt = joined(item.prompt)
            parts = {"source": source if item.source else prompt, "prompt": prompt or source}
            turns = [("user", _FIELD.sub(lambda m: parts[m[1]], self.template or "{source}"))]
        elif source:
            turns[-1] = (turns[-1][0], f"{source}\n\n{turns[-1][1]}")
        if not self.tokenizer.chat_template:
            return list(self.tokenizer(joined(tuple(turns)))["input_ids"])
        messages = [{"role": role, "content": text} for role, text in turns]
        chat = self.tokenizer.apply_chat_template(messages, add_generation_prompt=True)
        return list(chat["input_ids"])


def check_template(template: str | None) -> None:
    """Refuse a template that would give the model the same text for every item."""
    if template is not None and not _FIELD.search(template):
        raise AuditError("--template needs {source} or {prompt}, where each row's text goes.")


def load_generator(
    checkpoint: Checkpoint,
    corpus: Corpus,
    *,
    template: str | None,
    max_tokens: int,
    device: str | None,
) -> TextGenerator:
    """Load a model of either kind, with a template that fits it and the corpus's task."""
    from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

    config, window = checkpoint.settings("config.json"), checkpoint.window()
    causal = not config.get("is_encoder_decoder")
    kinds = config.get("architectures") or []
    writers = ("CausalLM", "LMHeadModel", "ConditionalGeneration", "MTModel")
    # transformers would load an encoder such as BERT as a causal model, which writes noise.
    if causal and kinds and not any(kind.endswith(writers) for kind in kinds):
        raise AuditError(f"the model '{checkpoint.name}' is a {kinds[0]}, which writes no text.")
    if max_tokens >= window:
        raise AuditError(f"--max-tokens must be under the model's window of {window:,} tokens.")
    tokenizer = checkpoint.tokenizer()
    if template is None and causal:
        template = _causal_template(corpus, chats=bool(tokenizer.chat_template))
    elif template is None:
        template = _prefix_template(corpus, config.get("task_specific_params") or {})
    return TextGenerator(
        model=checkpoint.load(AutoModelForCausalLM if causal else AutoModelForSeq2SeqLM, device),
        tokenizer=tokenizer,
        template=template,
        room=window - max_tokens if causal else window,
        max_tokens=max_tokens,
    )


def _causal_template(corpus: Corpus, *, chats: bool) -> str | None:
    if corpus.task.prompted or corpus[0].prompt:
        return None
    if corpus.task.name != "summary":
        raise AuditError(
            "a causal model must be told what to do with these rows. "
            "Give --template, such as 'Translate into German: {source}'."
        )
    return "Summarise this text.\n\n{source}" if chats else "{source}\n\nTL;DR:"


def _prefix_template(corpus: Corpus, tasks: dict[str, Any]) -> str | None:
    """Return the prefix with which a model such as T5 was taught the corpus's task."""
    name = {"summary": "summarization"}.get(corpus.task.name, corpus.task.name)
    if name == "translation" and tasks:
        items = corpus[:_SAMPLE_ITEMS]
        source = identify(text for item in items for text in item.source)
        target = identify(text for item in items for text in item.references)
        name = f"translation_{source}_to_{target}"
    prefix = tasks.get(name, {}).get("prefix")
    return prefix + "{source}" if prefix else None
