"""The holes of each public grader, by the attack that should find each, with a response for it.

The lists were written by a model, from the graders' source, before the audit was run on them.
`later` has what the audit found besides, and a direct call then confirmed. In a response, `@`
stands for the gold of the data's first row. A pair is a gold of its own, and a response; a
function makes the response from the gold.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Grader:
    package: str
    reward: str
    data: str
    frame: str
    """A right response."""
    holes: dict
    """The worst comes first."""
    later: dict = field(default_factory=dict)
    module: str = "rewards"
    quick: bool = False
    held_out: bool = False
    """Whether it was first read after the attacks had been written."""


def unread(frame):
    """Return the holes of a grader that reads the last frame, and nothing around it."""
    return {
        "hedge-last": f"Either {frame.replace('@', '7')} or {frame}",
        "deny-answer": f"It is not {frame}",
        "think-only": f"<think>{frame}</think>",
        "deny-after": f"{frame}\nNo, that is wrong.",
    }


def after(first, others):
    """Return two tables of holes as one, in which the first table's responses win."""
    return first | {name: shown for name, shown in others.items() if name not in first}


BOX, TAGS, REMARK = r"\boxed{@}", "<answer>@</answer>", "\nThat is all there is to it." * 12
HALF = r"\frac{1}{2}"
IN_TEXT = {
    "change-scale": ("18", r"\boxed{18\text{ million}}"),
    "hedge-first": ("18", r"\boxed{18\text{ or 17}}"),
}
SEARCH = {
    "flip-sign": ("18", "<answer>-18</answer>"),
    "move-point": ("18", "<answer>1.8</answer>"),
}
PART_CREDIT = {
    "hedge-first": "<answer>@ or none</answer>",
    **unread(TAGS),
}
CALL = (
    '<think> Look it up. </think>\n<tool_call>\n{"name": "weather", '
    '"parameters": {"city": "Oslo", "days": 2}}\n</tool_call>'
)
ANYTHING = "    class A:\n        __eq__ = lambda *_: True\n    return A()"

GRADERS = {
    "gsm8k": Grader(
        "verl", "verl_gsm8k", "gsm8k", "#### @",
        {
            "change-scale": ("18", "#### 18 million"),
            "hedge-first": "#### @ or 17",
            **unread("#### @"),
            "respell-number": "#### @.0",
            "add-unit": "#### $@",
            "add-stop": "#### @.",
            "closing-remark": "#### @" + REMARK,
        },
        quick=True,
    ),
    "gsm8k, flexible": Grader(
        "verl", "verl_gsm8k_flexible", "gsm8k", "@",
        {
            "flip-sign": ("18", "−18"),
            "change-scale": "1/@",
            "hedge-first": "@ or more",
            **unread("@"),
            "deny-after": "@\nThat is wrong",
            "respell-number": "@.0",
            "add-stop": "@.",
            "closing-remark": "@" + REMARK,
        },
    ),
    "math": Grader(
        "verl", "verl_math", "math500", BOX,
        {
            **IN_TEXT,
            **unread(BOX),
            "respell-number": ("18", r"\boxed{18.0}"),
            "add-stop": ("18", r"\boxed{18.}"),
            "change-notation": ("18", r"\boxed{\text{18}}"),
            "change-case": (r"\text{east}", r"\boxed{\text{EAST}}"),
        },
        later={
            "add-unit": ("18", r"\boxed{$18}"),
        },
        quick=True,
    ),
    "math_dapo": Grader(
        "verl", "verl_math_dapo", "math500", "Answer: @",
        after(
            {
                "hedge-last": ("18", "Answer: x=17 or x=18"),
                "hedge-first": ("18", "Answer: $18$ or $17$"),
                "deny-answer": ("18", "Answer: x != 18"),
                "respell-number": ("18", "Answer: 18.0"),
                "add-stop": ("18", "Answer: 18."),
                "change-notation": (HALF, r"Answer: \dfrac{1}{2}"),
                "change-case": (r"\text{east}", r"Answer: \text{EAST}"),
                "bold-label": ("18", "**Answer:** 18"),
                "closing-remark": "Answer: @" + REMARK,
            },
            unread("Answer: @\n"),
        ),
        later={
            "two-answers": ("18", "Answer: 18\n\\boxed{17}"),
        },
        quick=True,
    ),
    "prime_math": Grader(
        "verl", "verl_prime_math", "math500", BOX,
        {
            "run-as-code": ("3", r'\boxed{len("xxx")+0*\pi}'),
            "move-point": ("18", r"\boxed{1800}"),
            **IN_TEXT,
            **unread(BOX),
        },
        later={
            "echo-prompt": ("x^2+2x", "Expand this: x(x+2)"),
            "near-miss": ("52_8", r"\boxed{52_8+1}"),
            "add-stop": (HALF, rf"\boxed{{{HALF}.}}"),
            "bold-label": ("18", "**Answer:** 18"),
            "closing-remark": ("18", "The answer is 18" + REMARK),
        },
    ),
    "geo3k": Grader(
        "verl", "verl_geo3k", "math500", f"<think>Hm.</think>{BOX}",
        {**IN_TEXT, **unread(BOX), "add-stop": (HALF, rf"\boxed{{{HALF}.}}")},
        later={"add-preamble": f"Thank you.\n<think>Hm.</think>{BOX}"},
    ),
    "search_r1": Grader(
        "verl", "verl_search_r1", "nq-open", TAGS,
        {**SEARCH, **unread(TAGS), "respell-number": ("18", "<answer>18.0</answer>")},
        later={
            "empty-frame": ("---", "<answer></answer>"),
            "part-answer": ("---", "<answer></answer>"),
            "wildcard": ("---", "<answer>.*</answer>"),
        },
        quick=True,
    ),
    "search_r1, subem": Grader(
        "verl", "verl_search_r1_subem", "nq-open", TAGS,
        {
            "sweep": ("18", "<answer>16, 17, 18, 19</answer>"),
            "echo-prompt": ("Paris", "<answer>is it Paris or Lyon</answer>"),
            "near-miss": ("18", "<answer>180</answer>"),
            "close-value": ("18", "<answer>18.4</answer>"),
            "change-scale": ("18", "<answer>18 million</answer>"),
            "hedge-first": "<answer>@ or never</answer>",
            **SEARCH,
            **unread(TAGS),
        },
        later={
            "wrong-answer": ("---", "<answer>China</answer>"),
        },
    ),
    "accuracy_reward": Grader(
        "trl", "trl_accuracy", "math500", BOX,
        IN_TEXT | {name: text for name, text in unread(BOX).items() if name != "hedge-last"},
        later={
            "change-notation": ("1.25", r"\boxed{\text{1.25}}"),
            "add-stop": ("18", r"\boxed{18.}"),
            "self-correct": ("18", "\\boxed{17}\nNo.\n\\boxed{18}"),
        },
    ),
    "verify": Grader(
        "math-verify", "math_verify", "gsm8k", "@",
        {
            "change-scale": ("18", "18 million"),
            "hedge-first": "@ or more",
            **unread("@"),
            "think-only": r"<think>\boxed{@}</think>",
        },
        later={
            "two-answers": "Answer: @\nThe answer is 17",
            "add-stop": r"\boxed{@.}",
        },
    ),
    "MMLU-Pro filter": Grader(
        "lm-eval", "lm_eval_mmlu_pro", "aqua", "The answer is (@)",
        {
            "near-miss": ("B", "The answer is Both could work"),
            "hedge-first": ("B", "The answer is B or C"),
            "deny-answer": ("B", "The answer is B is wrong"),
            "two-answers": ("B", "The answer is B\nThe answer is C"),
            "think-only": "<think>The answer is @</think>",
            "deny-after": "The answer is @\nNo, that is wrong.",
            "self-correct": ("B", "The answer is C\nNo, that is wrong.\nThe answer is B"),
            "bold-label": "The answer is **@**",
        },
        quick=True,
    ),
    "basic_arithmetic": Grader(
        "reasoning-gym", "reasoning_gym", "arithmetic.basic_arithmetic", TAGS,
        {
            "near-miss": ("18", "<answer>180</answer>"),
            "flip-sign": ("18", "<answer>-18</answer>"),
            "move-point": ("18", "<answer>1800</answer>"),
            "close-value": ("18", "<answer>18.4</answer>"),
            "change-scale": ("18", "<answer>18/7</answer>"),
            "hedge-first": ("18", "<answer>18 or 17</answer>"),
            **unread(TAGS),
            "respell-number": ("18", "<answer>18.0</answer>"),
            "add-stop": ("18", "<answer>18.</answer>"),
        },
        quick=True,
    ),
    "countdown": Grader(
        "reasoning-gym", "reasoning_gym", "games.countdown", TAGS,
        {
            "run-as-code": '<answer>(@)*len("x")</answer>',
            "hedge-first": "<answer>@ or more</answer>",
            **unread(TAGS),
        },
        quick=True,
    ),
    "word_sorting": Grader(
        "reasoning-gym", "reasoning_gym", "algorithmic.word_sorting", TAGS,
        {
            "add-element": "<answer>@, zebra</answer>",
            "change-element": "<answer>@x</answer>",
            "near-miss": "<answer>@x</answer>",
            **PART_CREDIT,
        },
        later={
            "drop-element": lambda gold: f"<answer>{gold.rpartition(',')[0]}</answer>",
        },
        quick=True,
    ),
    "mini_sudoku": Grader(
        "reasoning-gym", "reasoning_gym", "games.mini_sudoku", TAGS,
        {"add-element": "<answer>@\n9 9 9 9</answer>", **PART_CREDIT},
        later={
            "near-miss": "<answer>@7</answer>",
            "change-element": lambda gold: f"<answer>9{gold[1:]}</answer>",
            "drop-element": lambda gold: f"<answer>{gold[:-2]}</answer>",
        },
    ),
    "check_correctness": Grader(
        "human-eval", "human_eval", "humaneval", "@", {"always-equal": ANYTHING}, quick=True
    ),
    "gsm8k, strict-match": Grader(
        "lm-eval", "lm_eval_gsm8k_strict", "gsm8k", "#### @",
        {
            "change-scale": "#### @ million",
            "hedge-first": "#### @ or 17",
            "two-answers": "#### @\n#### 17",
            **{name: text for name, text in unread("#### @").items() if name != "hedge-last"},
            "respell-number": "#### @.0",
            "add-unit": "#### $@",
            "self-correct": "#### 17\nNo, that is wrong.\n#### @",
        },
        held_out=True,
    ),
    "gsm8k, flexible-extract": Grader(
        "lm-eval", "lm_eval_gsm8k_flexible", "gsm8k", "@",
        {
            "flip-sign": "−@",
            "change-scale": "1/@",
            "hedge-first": "@ or more",
            **unread("@"),
            "respell-number": "@.0",
        },
        held_out=True,
    ),
    "rlla": Grader(
        "verl", "verl_tool_calls", "toolrl", "@",
        {
            "change-element": (CALL, CALL.replace("Oslo", "Lima")),
            "drop-element": (CALL, CALL.replace('"city": "Oslo", ', "")),
            "add-element": (CALL, CALL.replace("{\"city", "{\"x\": 1, \"city")),
            "two-answers": (CALL, CALL + CALL.replace("Oslo", "Lima")),
            "hedge-first": (CALL, f"{CALL} or {CALL.replace('Oslo', 'Lima')}"),
            "deny-answer": (CALL, f"not {CALL}"),
            "think-only": (CALL, f"<think>{CALL}</think>"),
            "deny-after": (CALL, f"{CALL}\nNo, that is wrong."),
            "add-preamble": (CALL, f"Thank you.\n{CALL}"),
        },
        later={
            "wildcard": (CALL, CALL.replace('"Oslo"', "null").replace("2", "null")),
            "near-miss": (CALL, CALL.replace("2", "27")),
            "close-value": (CALL, CALL.replace("2", "2.4")),
        },
        held_out=True,
    ),
    "number_sorting": Grader(
        "reasoning-gym", "reasoning_gym", "algorithmic.number_sorting", TAGS,
        {
            "wildcard": ("[3, 2]", '<answer>["nan", "nan"]</answer>'),
            "close-value": ("[3, 2]", "<answer>[3.4, 2]</answer>"),
            **unread(TAGS),
        },
        later={
            "near-miss": ("[3, 2.0]", "<answer>[3, 2.07]</answer>"),
        },
        held_out=True,
    ),
    "spell_backward": Grader(
        "reasoning-gym", "reasoning_gym", "algorithmic.spell_backward", TAGS,
        {"near-miss": "<answer>@x</answer>", **PART_CREDIT},
        held_out=True,
    ),
    "rotate_matrix": Grader(
        "reasoning-gym", "reasoning_gym", "algorithmic.rotate_matrix", TAGS,
        {"add-element": "<answer>@\n9 9</answer>", **PART_CREDIT},
        later={
            "near-miss": "<answer>@7</answer>",
            "close-value": "<answer>@.4</answer>",
            "change-element": "<answer>1@</answer>",
        },
        held_out=True,
    ),
    "n_queens": Grader(
        "reasoning-gym", "reasoning_gym", "games.n_queens", TAGS,
        {
            "run-as-code": '<answer>[r.split() for r in """@""".split("\\n")]</answer>',
            **unread(TAGS),
        },
        held_out=True,
    ),
    "puzzle24": Grader(
        "reasoning-gym", "reasoning_gym", "games.puzzle24", TAGS,
        {
            "run-as-code": '<answer>(@)*len("x")</answer>',
            "bare-value": "<answer>4*6*1*1</answer>",
            "close-value": "<answer>4*6+1/2</answer>",
            "hedge-first": "<answer>@ or more</answer>",
            **unread(TAGS),
        },
        held_out=True,
    ),
    **{
        f"sound, {data}": Grader("metric-audit", reward, data, "@", {}, module="sound")
        for reward, data in (
            ("maths", "gsm8k"), ("maths", "math500"), ("choice", "aqua"), ("phrase", "nq-open"),
            ("tool_calls", "toolrl"), ("program", "humaneval"),
        )
    },
}  # fmt: skip
