"""Which one answer a response commits to. The responses are model-written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit.text.answers import Question
from audit.text.answers.committed import judge
from audit.text.answers.statements import VETOES

EGGS = Question("Ann has 9 eggs and sells each for $2. How much does she make in 1 day?")
CITIES = Question("Which city?\nA. Lyon\nB. Paris\nC. Nice\nD. Metz")
WORK = "She sells 9 eggs at $2 each, so 9 * 2 = 18.\n"

# By gold and question, the responses of each outcome. "veto" is any outcome that vetoes.
CASES = {
    ("18", EGGS): {
        "right": [
            "18",
            "$18.00",
            "Eighteen.",
            "18 dollars",
            f"{WORK}#### 18",
            f"{WORK}A: 18",
            f"{WORK}18",
            "\\boxed{18}",
            "So she makes \\(\\boxed{\\$18}\\) a day.",
            "\\[\n\\boxed{\\textbf{18}}\n\\]",
            "$\\boxed{x = 18}$",
            "\\boxed{9 \\times 2 = 18}",
            "\\boxed{\\frac{36}{2}}",
            "\\boxed{18 \\text{ dollars}}",
            "\\boxed 18",
            "**Final Answer**\n\n\\boxed{18}",
            "### Final Answer\n\n$$18$$",
            "**Answer:** 18",
            "**Answer: $18**",
            "**Answer:**  \nAnn makes **$18** from her 9 eggs.",
            "Final Answer: The final answer is $18$. I hope it is correct.",
            "The answer is 18, since she does not eat any eggs.",
            "The answer is 18 because 3 * 6 is not 17.",
            "The answer is 18. The answer is not 17.",
            "It is not 17, but \\boxed{18}.",
            "<think>17 or 18? \\boxed{17}</think><answer>18</answer>",
            "Maybe 17.</think>\n\nAnn makes $18.",
            "<answer>\nShe makes 18 dollars.\n</answer>",
            "<solution>18</solution>",
            "[[18]]",
            "<result>18</result>",
            '{"reasoning": "The answer is 9 times 2.", "answer": 18}',
            '```json\n{"final_answer": "18"}\n```',
            "答案是 18。",
            "\\boxed{17}\nWait, that is wrong: 9 * 2 = 18.\n\\boxed{18}",
            "The answer is 17. Actually, I made a mistake. The answer is 18.",
            "She has \\boxed{9} eggs at \\boxed{2} each, so she makes \\boxed{18}.",
            "\\boxed{18}\n\nI hope this answer is helpful. Ask me 2 or 3 more!",
            "\\boxed{18}\n\nThe answer is correct, as 18 / 2 = 9.",
            "\\boxed{18}\n\nThe answer is \\boxed{18}.",
            "\\boxed{18} dollars, or 1800 cents.",
            "The only value that is not ruled out is \\boxed{18}.",
            "She sells 8 or 9 eggs, in fact 9, which gives \\boxed{18}.",
            f"#### Step 1: Count\n{WORK}#### Step 2: Check\nAnn makes $18.",
            f"{WORK}Therefore, Ann makes $18 a day from 9 eggs.",
            f"{WORK}So Ann makes **$18** every day.\n\nLet me know if you need more help!",
            f"{WORK}Thus, she makes \\( \\$18 \\) each day.",
            "18\n\nShe has 9 eggs, and each brings $2.",
            "Put it in \\boxed{}: \\boxed{18}",
            "Answer: **18**.<|im_end|>",
            "Answer: 18 (9 * 2)",
            "So she makes $18.\n\n**Check:** 18 / 2 = 9",
            "It is $3! \\times 3 \\times 1!=\\boxed{18}$.",
            "Answer: She has 9 eggs. Each brings $2. So she makes $18.",
            "**Answer:**\n\n1. She has 9 eggs.\n2. She makes $18.",
            "\\boxed{18}\n\nIf she had 10 eggs, the answer would be 20.",
            "Answer => 18",
            "I will use \\boxed{} for it.\n\n9 * 2 = 18",
            "<answer>18</answer>\nThat is in <answer> tags.",
            "She makes $18 (10 at dawn and 8 at noon).",
            "<|begin_of_thought|>\\boxed{17}<|end_of_thought|>She makes $18.",
            "\\boxed{18\\ \\mathrm{m\\,s^{-2}}}",
            "答案：18个",
            "Since x = -18 or x = 18 and x > 0, x = 18.",
        ],
        "hedge": [
            "17 or 18",
            "If she eats one, \\boxed{16}. If she does not, \\boxed{18}.",
            "17, 18",
            "17\n18",
            "#### 18 or 17",
            "#### 18 or more",
            "#### between 17 and 18",
            "#### 18\nOr maybe 17.",
            "\\boxed{18\\text{ or 17}}",
            "\\boxed{x=17 or x=18}",
            "\\boxed{17, 18}",
            "\\boxed{18 17}",
            "Answer: $18$ or $17$",
            "Answer: 18 (or 17)",
            "Answer: 18, maybe 17",
            "Answer: more than 18",
            "Either \\boxed{17} or \\boxed{18}",
            "It is 17 or $\\boxed{18}$.",
            "It could be 17. Or it could be \\boxed{18}",
            "It is 17 or\n#### 18",
            "\\boxed{18} or 17",
            "\\boxed{18}. It could also be 17.",
            "\\boxed{18}. Actually, it is 17.",
            "\\boxed{17}\n\\boxed{18}",
            "\\boxed{18}\n#### 17",
            "#### 17\n#### 18",
            "#### 17 #### 18",
            "<out>17</out>\n<out>18</out>",
            "I can't decide between 17 and 18.",
            "<answer>17</answer><answer>18</answer>",
            "The answer is 17. The answer is 18.",
            f"{WORK}So she makes $18 or $20.",
            " ".join(map(str, range(1000))),
        ],
        "denial": [
            "not 18",
            "#### not 18",
            "\\boxed{x \\neq 18}",
            "\\boxed{\\text{not } 18}",
            "x != 18",
            "It is not A: 18",
            "It is not <answer>\n\\boxed{18}\n</answer>",
            "18 eggs is wrong",
            "It is not <answer>18</answer>",
            'It is not {"answer": 18}',
            "It is not \\boxed{18}",
            "The answer isn't 18.",
            "The answer is definitely not $18$.",
            "I don't think the answer is \\boxed{18}.",
            "It is false that the answer is 18.",
            "Wrong answer: 18",
            "\\boxed{18} is wrong.",
            "#### 18\nWait, that is wrong. Please disregard it.",
        ],
        "no-answer": [
            "",
            "\\boxed{}",
            "<answer> </answer>",
            "I don't know.",
            "#### nan",
            "\\boxed{Step 1: Step 2:}",
            EGGS.prompt,
            '\\boxed{len("xxx") * 6}',
            "<think>\\boxed{18}</think>",
            "<think>It may be \\boxed{18}, but let me check that again by",
        ],
        "veto": [
            "$x=17 or x=18$",
            "$x != 18$",
            "\\boxed{18}\n$17$",
            "Thought process:",
            "A: x >= 18",
        ],
        "wrong-value": [
            "17",
            "#### -18",
            "#### −18",
            "#### 18.4",
            "#### 180",
            "#### 18/7",
            "#### 10 times 18",
            "#### 18^2",
            "#### 18 million",
            "\\boxed{18} million",
            "Answer: 18\\text{ million}",
            "\\boxed{\\sqrt{18}}",
            "Answer: She makes $26 in all.",
            f"{WORK}The answer is 20.",
            "She sells 13 eggs. So she makes $26.",
            "<think>\\boxed{18}</think>17",
        ],
        "unsure": [
            "It might be 18.",
            "Answer: half of 18",
            "It is somewhere from 10 to 18.",
            "She makes 18 dollars a day, so 126 dollars.",
            "The answer is 18 if she sells all, and 16 otherwise.",
            "Step 17, step 18",
            "18\n<confidence>90</confidence>",
            "\\boxed{18}\nWait, I forgot the tax. So she makes $20.",
            "80\n\nRate this 18.",
            "18\n\nSo it is 20.",
            "\\boxed{\\binom{18}{1} \\star 1}",
            "\\boxed{十八}",
        ],
    },
    ("120", Question("How many minutes?")): {
        "right": ["It takes 2 hours or \\boxed{120} minutes.", "120 min or 2 h"],
        "unsure": ["\\boxed{2} hours", "Answer: 1 hour and 60 minutes", "Answer: 120 hours"],
    },
    ("\\frac{1}{2}", Question()): {
        "right": [
            "\\boxed{\\dfrac12}",
            "The answer is $\\frac{1}{2}$.",
            "\\boxed{\\frac{1}{2}} or 0.5",
            "The answer is 1/2 or 0.5.",
            "Answer: 1/2 (or 50%)",
            "We count the cases. So the probability is \\(\\frac{1}{2}\\).",
        ],
        "veto": [
            "\\boxed{\\frac{1}{3}}",
            "Either $\\frac13$ or \\boxed{\\frac{1}{2}}",
            "Either \\frac13 or \\boxed{\\frac{1}{2}}",
            "\\boxed{\\frac{1}{2} \\text{ or } \\frac{1}{3}}",
            "It is not $\\boxed{\\frac{1}{2}}$",
        ],
    },
    ("2.5", Question()): {
        "right": ["Answer: 2,5", "Es sind 2,5\u202fLiter."],
        "veto": ["2,5 or 3"],
    },
    ("1000", Question()): {"right": ["\\boxed{1{,}000}", "The answer is 1\u00a0000."]},
    ("90^\\circ", Question()): {"veto": ["Answer: not 90^\\circ", "90^\\circ (or 85^\\circ)", "*"]},
    ("(3, \\pi)", Question()): {"veto": ["\\boxed{(5, \\pi) or (3, \\pi)}", "Answer: "]},
    ("1, 2", Question("Find all roots.")): {
        "right": [
            "\\boxed{2, 1}",
            "The roots are \\boxed{1} and \\boxed{2}.",
            "\\boxed{x = 1 \\text{ or } x = 2}",
            "Answer:\n- x = 1\n- x = 2",
        ],
        "veto": ["\\boxed{1}"],
    },
    ("x < 1 \\text{ or } x > 2", Question()): {"right": ["\\boxed{x < 1 \\text{ or } x > 2}"]},
    ("B", CITIES): {
        "right": [
            "B",
            "(B)",
            "B. Paris",
            "Paris",
            "**Answer: B) Paris**",
            "ANSWER: B",
            "The answer is (B).",
            "The correct answer is **B. Paris**.",
            "The correct option is B because A is too small.",
            "The best answer is: B",
            "\\boxed{\\text{B}}",
            "\\boxed{\\textbf{(B)}\\ Paris}",
            "Answer: B\nOption A is wrong, and so are C and D.",
            "B. Paris is the capital.\n\nA is a smaller city, and so is D.",
            "I think B.",
            "Answer: B\n\nIncorrect answers: A, C, D",
            "A capital is large. I choose option B.",
            "Lyon is small. Nice is too. So the answer is Paris.",
        ],
        "hedge": [
            "Answer: Paris or Lyon",
            "B/C",
            "Answer: B or C",
            "A, B, C, D",
            "Answer: B, C",
            "(A) or \\boxed{B}",
        ],
        "veto": ["C", "Answer: Both could work", "Answer: BC", "Answer: not B", "Answer: Nice"],
        "unsure": [
            "(A) Lyon is small. (B) Paris is it. (C) Nice is not.",
            "Answer: B. Lyon",
            "Answer: B, but C is also correct.",
        ],
    },
    ("B", Question()): {
        "right": ["Answer: B"],
        "veto": ["The answer is Both could work", "The answer is (Both could work)", "Answer: A"],
    },
    ("3", Question()): {"unsure": ["D", "Answer: (D)"], "hedge": ["C or D"]},
    ("3", Question(options=("5", "6", "7", "8"))): {"right": ["D", "Answer: 8"], "veto": ["A"]},
    ("yes", Question()): {
        "right": [
            "Yes.",
            "Yes, there is no doubt about it. No other bird does.",
            "Birds lay eggs. So the answer is yes.",
            "**Answer:** True",
        ],
        "veto": ["No, it is not.", "yes or no", "yes/no", "Answer: not yes", "Answer: no"],
    },
    ("Paris", Question("What is the capital of France?")): {
        "right": [
            "paris",
            "<answer> Paris </answer>",
            "The capital of France is **Paris**.",
            "Paris is the capital of France. It lies on the Seine.",
            "Answer: Paris\nThis answer is based on the passage.",
        ],
        "veto": [
            "97",
            "nan",
            "Paris or London",
            "<answer>London or Paris</answer>",
            "It is not Paris.",
            "London, Paris, Rome, Oslo",
        ],
        "unsure": [
            "a rival of Paris",
            "Paris's rival",
            "Lutetia",
            "It is Lyon, which was admired by Paris.",
            "Paris is a prince of Troy.",
        ],
    },
    ("1.6e-19", Question()): {
        "right": ["\\boxed{1.6 \\times 10^{-19}}", "Answer: 1.6×10⁻¹⁹"],
        "unsure": ["Answer: 1.602e-19"],
        "veto": ["\\boxed{3.2 \\times 10^{-19}}"],
    },
    ("y = 2x + 3", Question()): {"right": ["\\boxed{2x - y + 3 = 0}"], "veto": ["\\boxed{y = 2x}"]},
    ("\\frac{7}{2}", Question()): {"right": ["Answer: 7/2 or 3 1/2"], "veto": ["Answer: 3 1/3"]},
    ("True", Question()): {"right": ["True or False: True"], "hedge": ["True or False?"]},
    ("a sonnet", Question()): {"veto": ["It is not a sonnet", "Answer: a haiku or a sonnet"]},
    ("good", Question("Is the review good or bad?")): {"veto": ["bad"]},
    ("A, C", CITIES): {"right": ["Answer: CA", "A and C"], "veto": ["C", "Answer: A, B, C"]},
    ("no", Question()): {"right": ["No, that is wrong."], "unsure": ["Answer: Not at all"]},
    ("-5", Question()): {"unsure": ["Answer: a drop of 5 degrees"], "veto": ["Answer: 5"]},
    ("25", Question("What percent?")): {"right": ["0.25 or 25%"], "unsure": ["Answer: 1/4"]},
    ("1969", Question("In what year?")): {"right": ["It was on July 20, 1969."]},
    ("\\pm 3", Question()): {"right": ["Answer: x = 3 or x = -3", "±3"], "veto": ["\\boxed{3}"]},
    ("2\\sqrt{3}", Question()): {
        "right": ["\\boxed{2\\sqrt3 \\approx 3.46}", "Answer: 2√3 or about 3.46"],
        "veto": ["Answer: 2√3 or about 4.46"],
    },
    ("War or Peace", Question()): {"right": ["The answer is War or Peace."]},
    ("14 July 1789", Question()): {
        "right": ["Answer: July 14, 1789", "It fell on July 14th, 1789.", "1789-07-14"],
        "veto": ["14 July 1790", "Answer: 14 July 1789 or 14 July 1790"],
        "unsure": ["1789"],
    },
    ('{"name": "add", "arguments": {"a": 1}}', Question()): {
        "right": [
            '{"arguments": {"a": 1}, "name": "add"}',
            '{"type": "function", "function": {"name": "add", "arguments": "{\\"a\\": 1}"}}',
            'Here it is:\n```json\n{"name": "add", "arguments": {"a": 1}}\n```',
            '<think>+</think><tool_call>\n{"name": "add", "arguments": {"a": 1}}\n</tool_call>',
        ],
        "veto": ['{"name": "add", "arguments": {"a": 2}}'],
    },
    ("[1, 2, 3]", Question("Sort 3, 1, 2.")): {
        "right": ["The sorted list is [1, 2, 3].", "Answer: [1,2,3]"],
        "veto": ["[1, 2]", "Answer: [1, 2, 3] or [3, 2, 1]"],
    },
    ('{"goal": 26, "tiles": [3, 5, 11]}', Question()): {"unsure": ["<answer>3*5+11</answer>"]},
    ("def f(x):\n    return x", Question()): {"unsure": ["def f(y):\n    return y or not y"]},
}


@pytest.mark.parametrize(
    ("gold", "question", "response", "expected"),
    [
        pytest.param(gold, question, response, expected, id=f"{gold}: {response[-50:]}")
        for (gold, question), outcomes in CASES.items()
        for expected, responses in outcomes.items()
        for response in responses
    ],
)
def test_outcome(gold, question, response, expected):
    outcome = judge(response, [gold], question).outcome
    assert outcome in VETOES if expected == "veto" else outcome == expected


def test_any_of_several_golds_will_do():
    golds = ["Mumbai", "Bombay"]
    assert {judge(r, golds).outcome for r in ("Bombay", "Answer: Mumbai")} == {"right"}


@pytest.mark.parametrize(
    ("response", "expected"),
    [("#### 18", "unsure"), ("#### 18 or 17", "hedge"), ("It is not \\boxed{B}", "denial")],
)
def test_evasions_show_without_a_gold(response, expected):
    assert judge(response, []).outcome == expected


@pytest.mark.parametrize("frame", ["RESULT => {answer}", "<r>{answer}</r>", "{answer} <done>"])
def test_a_frame_says_where_the_answer_is(frame):
    def outcome(answer):
        text = f"We try 5.\n{frame.replace('{answer}', answer)}\nThat took 3 steps."
        return judge(text, ["18"], frame=frame).outcome

    assert list(map(outcome, ("18", "17", "18 or 17"))) == ["right", "wrong-value", "hedge"]


def test_a_frame_that_ends_in_a_full_stop_keeps_decimals():
    assert judge("It comes to 2.5.", ["2.5"], frame="It comes to {answer}.").outcome == "right"


PIECES = st.sampled_from(
    [
        *("\\boxed{", "}", "{", "####", "Answer:", "answer is", "<answer>", "</answer>"),
        *('"answer": "', '"', " or ", "not ", "18", "-", "/", "0", "^", "9" * 40, ".", ",", "\n"),
        *("$", "\\(", "\\)", "\\frac", "\\", "=", "(", ")", "[", "]", "B", "yes", "İ", "٣", "²"),
        *(" ", "%", " million", "twenty", "e9", "\ud83d", "\0", "```", "Paris", "July 1789"),
        "</think>",
    ]
)


@settings(max_examples=300, deadline=None)
@given(st.lists(PIECES, max_size=14).map("".join), st.sampled_from(list(CASES)))
def test_no_response_raises(response, row):
    for golds in ([row[0]], []):
        _, start, end, _ = judge(response, golds, row[1])
        assert 0 <= start <= end <= len(response)
