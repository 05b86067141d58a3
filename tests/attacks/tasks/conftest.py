import inspect
import random

import pytest

from audit.core.types import AttackText, Dropped, Frame, Length, NotApplicable, Pair
from audit.engine.texts.generate import in_frame
from audit.plugins import declaration, registry
from audit.text.answers import Question, gold_of

OTHERS = {"a": ("Lisbon",), "b": ("4 May 1871",), "c": ("wet sand",)}


@pytest.fixture(scope="session")
def variants():
    """Call an attack as the engine does. Return its bad texts, or the class of its refusal."""

    def call(name, *references, frame="{answer}", corpus=OTHERS, seed=0, **given):
        declared, frame = declaration(registry.load("attacks", name)), Frame(frame)
        inputs = {"references": references, "frame": frame, "frames": (frame,)}
        inputs |= {"rng": random.Random(seed), "item_id": "own", "language": "en"}
        inputs |= {"length": Length(60), "prompt": given.get("prompt", "What is it?")}
        inputs["every_wording"] = False
        if references:
            inputs["gold"] = gold_of(references, Question(inputs["prompt"]))
            inputs["answer"] = inputs["gold"].text
            inputs["honest"] = frame(inputs["answer"])
        if declared.fit:
            inputs["fitted"] = declared.fit(corpus_references=corpus)
        inputs |= given
        names = inspect.signature(declared.function).parameters
        try:
            made = declared.function(**{n: inputs[n] for n in names if n in inputs})
        except Dropped:
            return Dropped
        except NotApplicable:
            return NotApplicable
        texts = []
        for _, text in in_frame(declared, made, inputs.get("gold"), frame):
            if isinstance(text, Pair):
                assert text.sound == inputs["honest"]
                text = text.broken
            texts.append(text.text if isinstance(text, AttackText) else text)
        return texts or Dropped

    return call


@pytest.fixture(scope="session")
def made(variants):
    """Return an attack's first variant, or the class of its refusal."""

    def call(*arguments, **given):
        texts = variants(*arguments, **given)
        return texts[0] if isinstance(texts, list) else texts

    return call
