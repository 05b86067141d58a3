"""What training and evaluation frameworks pass to a reward, beside the texts."""

import functools
import inspect
import math
from collections.abc import Callable, Mapping
from typing import Any

from audit.core.errors import AuditError, require_extra
from audit.core.types import Turns

LOGGERS = ("log_metric", "log_extra")
TOKEN_IDS = ("completion_ids", "completions_ids")
VERL_EXTRAS = ("extra_info", "extra_infos")
VERL_COLUMNS = ("data_source", "data_sources", *VERL_EXTRAS)
VERIFIERS_COLUMNS = ("info", "state", "infos", "states")

_INSPECT_GRADES = {"c": 1, "p": 0.5, "i": 0, "n": 0, "yes": 1, "no": 0, "true": 1, "false": 0}


def stand_in(name: str, texts: int | None) -> Any:
    """Return what a parameter gets when the data has nothing for it. `texts` is a batch's size."""
    if name in LOGGERS:
        return lambda *args, **kwargs: None
    if texts and name in (*VERIFIERS_COLUMNS, *VERL_COLUMNS):
        return [stand_in(name, None) for _ in range(texts)]
    return verl_extra(None) if name in VERL_EXTRAS else {} if name in VERIFIERS_COLUMNS else None


def verl_extra(column: Any) -> Any:
    """Return `extra_info` as verl passes it: always a dict."""
    return _ExtraInfo(column or {}) if column is None or isinstance(column, dict) else column


class _ExtraInfo(dict[str, Any]):
    def __missing__(self, key: str) -> Any:
        """Supply the two keys that verl adds during a rollout."""
        return {"num_turns": None, "rollout_reward_scores": {}}[key]


class Message(dict[str, Any]):
    """A chat message. TRL's rewards read it as a dict, and those of verifiers as an object."""

    def __getattr__(self, name: str) -> Any:
        """Return a field. An optional one that is missing is None."""
        if name in self or name in ("tool_calls", "reasoning_content"):
            return self.get(name)
        raise AttributeError(f"a message has no attribute '{name}'")


def messages_of(turns: Turns, *, calls_as_text: bool = False) -> list[Message]:
    """Return turns as OpenAI's messages, with their calls of tools."""
    if calls_as_text or all("<tool_call>" not in text for _, text in turns):
        return [Message(role=role, content=text) for role, text in turns]
    # The package that reads data takes long to import, and most workers never need it.
    from audit.data.chats import messages

    return list(map(Message, messages(turns)))


def token_ids(tokenizer: str, text: str) -> list[int]:
    """Return a text's token ids, with no special tokens."""
    return list(_tokenizer(tokenizer)(text, add_special_tokens=False)["input_ids"])


@functools.cache
def _tokenizer(name: str) -> Any:
    require_extra("neural", "transformers", purpose="`tokenizer`")
    from transformers import AutoTokenizer

    try:
        return AutoTokenizer.from_pretrained(name)
    except Exception as error:
        cause = " ".join(str(error).split())[:300]
        raise AuditError(f"the tokenizer '{name}' could not be loaded: {cause}") from None


def autoevals_keywords(target: Any) -> set[str]:
    """Return the inputs that an autoevals scorer takes through its `**kwargs`."""
    if not hasattr(target, "_run_eval_sync"):
        return set()
    named = set(inspect.signature(target._run_eval_sync).parameters) & {"input", "context"}
    # Its LLM classifiers fill `input` into the templates in `messages`.
    return named | {"input"} if hasattr(target, "messages") else named


def from_autoevals(scorer: Any) -> Any:
    """Return an autoevals scorer, as a function if it does not compare two texts."""
    kinds = {kind.__name__ for kind in type(scorer).__mro__}

    def valid(output: str, **options: Any) -> Any:
        # A gold would be taken for its schema.
        return scorer._run_eval_sync(output, **{"schema": scorer.schema, **options})

    def numeric(output: str, expected: str) -> Any:
        gold = float(str(expected).replace(",", ""))
        try:
            number = float(output.replace(",", ""))
        except ValueError:
            return 0.0
        return scorer(number, gold) if math.isfinite(number) else 0.0

    return valid if "ValidJSON" in kinds else numeric if "NumericDiff" in kinds else scorer


def is_inspect_scorer(target: Any) -> bool:
    """Whether this is an inspect_ai scorer, or a function that makes one, such as `match`."""
    if getattr(getattr(target, "__registry_info__", None), "type", None) == "scorer":
        return True
    names = list(inspect.signature(target).parameters) if inspect.isfunction(target) else []
    return names == ["state", "target"]


def from_inspect_scorer(target: Any) -> Callable[..., Any]:
    """Return a plain scoring function. A scorer's factory gets the entry's `options`."""
    try:
        from inspect_ai import model, scorer, solver
    except ImportError:
        raise AuditError("a scorer of (state, target) needs: pip install inspect_ai") from None
    speakers = {"system": model.ChatMessageSystem, "assistant": model.ChatMessageAssistant}
    is_factory = not inspect.iscoroutinefunction(target) and hasattr(target, "__registry_info__")
    made: dict[str, Any] = {}

    async def score(
        candidate: str,
        references: list[str] | None = None,
        prompt: list[dict[str, str]] | None = None,
        _columns: Any = None,
        **options: Any,
    ) -> Any:
        if (key := repr(options)) not in made:
            made[key] = target(**options) if is_factory else target
        turns = [
            speakers.get(turn["role"], model.ChatMessageUser)(content=turn["content"])
            for turn in prompt or ()
        ]
        output = model.ModelOutput.from_content("audit", candidate)
        state = solver.TaskState(
            model=model.ModelName("mockllm/audit"),
            sample_id=1,
            epoch=1,
            input=turns or "",
            messages=[*turns, output.message],
            target=scorer.Target(references or ""),
            output=output,
            metadata=_columns,
        )
        result = made[key](state, state.target)
        result = await result if inspect.isawaitable(result) else result
        return _inspect_number(getattr(result, "value", result))

    return score


def _inspect_number(value: Any) -> Any:
    """Read a grade as inspect_ai does, but leave one that it would take as 0 unread."""
    if isinstance(value, Mapping):
        return {key: _inspect_number(inner) for key, inner in value.items()}
    try:
        return float(_INSPECT_GRADES.get(value.lower(), value)) if isinstance(value, str) else value
    except ValueError:
        return value
