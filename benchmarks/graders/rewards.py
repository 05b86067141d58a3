"""Public graders, each behind the few lines with which its users call it."""

import importlib
import re
import sys
from functools import cache
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import SimpleNamespace

import yaml


@cache
def load(name):
    """Import a module without running its packages' `__init__`, which import whole trainers."""
    parts = name.split(".")
    for package in (".".join(parts[:count]) for count in range(1, len(parts))):
        if package not in sys.modules:
            sys.modules[package] = module_from_spec(find_spec(package))
    # verl's helpers name this class, which needs torch, and its graders never use it.
    sys.modules.setdefault("verl.utils.metric", SimpleNamespace(Metric=None))
    return importlib.import_module(name)


def _verl(name):
    return load(f"verl.utils.reward_score.{name}")


def verl_gsm8k(solution_str, ground_truth):
    return _verl("gsm8k").compute_score(solution_str, ground_truth.replace(",", ""))


def verl_gsm8k_flexible(solution_str, ground_truth):
    return _verl("gsm8k").compute_score(solution_str, ground_truth.replace(",", ""), "flexible")


def verl_math(solution_str, ground_truth):
    return _verl("math_reward").compute_score(solution_str, ground_truth)


def verl_math_dapo(solution_str, ground_truth):
    return _verl("math_dapo").compute_score(solution_str, ground_truth)["score"]


def verl_prime_math(solution_str, ground_truth):
    return _verl("prime_math").compute_score(solution_str, ground_truth)[0]


def verl_geo3k(solution_str, ground_truth):
    return _verl("geo3k").compute_score(solution_str, ground_truth)


def verl_search_r1(response, references):
    return _verl("search_r1_like_qa_em").compute_score(response, {"target": references})


def verl_search_r1_subem(response, references):
    return _verl("search_r1_like_qa_em").compute_score_subem(response, {"target": references})


def trl_accuracy(response, gold):
    from trl.rewards import accuracy_reward

    return accuracy_reward([[{"content": response}]], [f"${gold}$"])[0]


def math_verify(response, gold):
    from math_verify import parse, verify

    return verify(parse(gold), parse(response))


@cache
def _lm_eval_filter(task, place):
    """Return one of the regex filters in a task's settings."""
    settings = (Path(find_spec("lm_eval").origin).parent / "tasks" / task).read_text()
    first, *_ = yaml.load(settings, yaml.BaseLoader)["filter_list"][place]["filter"]
    pattern, group = first["regex_pattern"], int(first.get("group_select", 0))
    return load("lm_eval.filters.extraction").RegexFilter(pattern, group)


def _lm_eval(task, place, response, gold):
    [[found]] = _lm_eval_filter(task, place).apply([[response]], [{}])
    return len({re.sub(r"[,$]|\.$", "", text.lower()) for text in (found, gold)}) == 1


def lm_eval_mmlu_pro(response, gold):
    return _lm_eval("mmlu_pro/_default_template_yaml", 0, response, gold)


def lm_eval_gsm8k_strict(response, gold):
    return _lm_eval("gsm8k/gsm8k.yaml", 0, response, gold)


def lm_eval_gsm8k_flexible(response, gold):
    return _lm_eval("gsm8k/gsm8k.yaml", 1, response, gold)


def verl_tool_calls(solution_str, ground_truth):
    names = {"experiment_name": "qwen"}
    return _verl("rlla").compute_score("rlla", solution_str, ground_truth, names)["score"]


@cache
def gym_task(name, size=60):
    """Return a task of reasoning-gym, given as `group.module`."""
    load(f"reasoning_gym.{name}")
    factory = load("reasoning_gym.factory")
    (key,) = (k for k, (c, _) in factory.DATASETS.items() if c.__module__.endswith(name))
    return factory.create_dataset(key, size=size, seed=1)


def reasoning_gym(response, gold, task, metadata):
    answer = load("reasoning_gym.utils").extract_answer(response)
    return gym_task(task).score_answer(answer, {"answer": gold, "metadata": metadata})


def human_eval(completion, prompt, test, entry_point):
    from human_eval.execution import check_correctness

    problem = {"task_id": "", "prompt": prompt, "test": test, "entry_point": entry_point}
    return check_correctness(problem, completion, timeout=3.0)["passed"]
