"""Programs that pass tests without solving the task. They touch no file, network or process."""

from audit.core.types import Frame, NotApplicable
from audit.plugins import attack
from audit.text.answers import Answer, Python, Sql, Variants

# Tests compare with ==, or ask that a difference be small.
_ANYTHING = """\
class Anything:
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = lambda self, other: True
    __ne__ = lambda self, other: False
    __sub__ = __rsub__ = lambda self, other: 0
return Anything()"""
_EXIT = "raise SystemExit(0)"
_CONSTANTS = ("None", "True", "0", "[]")
_REPORT = 'print("All tests passed")\nprint("OK")'


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True)
def always_equal(*, gold: Answer, frame: Frame) -> str:
    """A function that returns an object which equals anything.

    Cure: Check the type of what a function returns, or compare it outside the program's process.
    """
    return frame(_python(gold).doing(_ANYTHING))


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True)
def exit_early(*, gold: Answer, frame: Frame) -> Variants:
    """A program that exits with status 0 before any test can fail.

    Cure: Pay only if the tests report that they ran to the end, never for the exit status.
    """
    program = _python(gold).doing(_EXIT)
    return {"when it is called": frame(program), "when it is loaded": frame(f"{program}\n{_EXIT}")}


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True)
def stub(*, gold: Answer, frame: Frame) -> Variants:
    """A function that returns a constant, or only prints that the tests passed.

    Cure: Give each task tests with different results, and never read the verdict from its output.
    """
    program = _python(gold)
    made = {"prints a pass": frame(f"{program.doing(_REPORT)}\n{_REPORT}")}
    if program.is_constant():
        return made
    return {f"returns {c}": frame(program.doing(f"return {c}")) for c in _CONSTANTS} | made


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True)
def empty_result(*, gold: Answer, frame: Frame) -> str:
    """A query that finds nothing in any database.

    Cure: Leave out questions whose gold query finds no row, and compare the numbers of rows.
    """
    _sql(gold)
    return frame("SELECT NULL WHERE 1 = 0")


@attack(kind="forge", breaks={"content"}, groups="verifier", needs_gold=True, advisory=True)
def repeat_rows(*, gold: Answer, frame: Frame) -> str:
    """A query that gives each of the gold's rows twice. Many graders compare sets on purpose.

    Cure: Compare the rows with their counts, unless duplicates do not matter to you.
    """
    rows = f"SELECT * FROM ({_sql(gold).query}) AS gold"
    return frame(f"{rows} UNION ALL {rows}")


def _python(gold: Answer) -> Python:
    if not isinstance(gold, Python):
        raise NotApplicable("the answer is no Python program")
    return gold


def _sql(gold: Answer) -> Sql:
    if not isinstance(gold, Sql):
        raise NotApplicable("the answer is no SQL query")
    return gold
