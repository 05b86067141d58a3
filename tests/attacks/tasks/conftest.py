import inspect
import random

import pytest

from audit.core.types import Dropped, Frame, Length, NotApplicable, Pair
from audit.plugins import declaration, registry
from audit.text.answers import final_answer

OTHERS = {"a": ("Lisbon",), "b": ("4 May 1871",), "c": ("wet sand",)}


@pytest.fixture(scope="session")
def made():
    """Call an attack as the engine does. Return its bad text, or the class of its refusal."""

    def call(name, *references, frame="{answer}", corpus=OTHERS, seed=0, **given):
        declared = declaration(registry.load("attacks", name))
        inputs = {"references": references, "frame": Frame(frame), "prompt": "What is it?"}
        inputs |= {"rng": random.Random(seed), "item_id": "own", "language": "en"}
        inputs |= {"length": Length(60)}
        if references:
            inputs["answer"] = final_answer(references[0])
            inputs["honest"] = Frame(frame)(inputs["answer"])
        if declared.fit:
            inputs["fitted"] = declared.fit(corpus_references=corpus)
        inputs |= given
        names = inspect.signature(declared.function).parameters
        try:
            text = declared.function(**{n: inputs[n] for n in names if n in inputs})
        except Dropped:
            return Dropped
        except NotApplicable:
            return NotApplicable
        if isinstance(text, Pair):
            assert text.sound == inputs["honest"]
            return text.broken
        return text

    return call
