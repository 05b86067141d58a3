"""Runs a user's program on a batch of texts, and reads its answers."""

import json
import threading
from dataclasses import dataclass, replace
from typing import Any

from audit.adapters.function.child import ChildProcess
from audit.adapters.function.pool import ProcessPool
from audit.adapters.function.retry import Answers, CallFailed, Requests
from audit.adapters.function.values import read_score, read_winner
from audit.core.helpers.secrets import redact
from audit.core.types import Case, Failure, Input, Score


@dataclass
class Program:
    """Runs one process for each batch, which suits programs that buffer or read to the end."""

    pool: ProcessPool
    reads: frozenset[Input]
    timeout: float
    pairwise: bool
    lingers: bool = False
    """Whether it was seen to keep running after its input ended and all was answered."""

    def ask(self, requests: Requests) -> Answers:
        """Yield the answers of one process. A fault carries the end of its standard error."""
        data = b"".join(self._request(name, case) for name, case in requests.items())
        with self.pool.process() as child:
            # Written from a thread, or a program that answers as it reads would block us both.
            threading.Thread(target=lambda: child.send(data, last=True), daemon=True).start()
            try:
                yield from self._listen(child, requests)
            except CallFailed as fault:
                child.kill()
                fault.failure = replace(fault.failure, traceback=child.stderr)
                raise
            child.kill()

    def _request(self, name: str, case: Case) -> bytes:
        inputs = {
            "references": case.references,
            "source": case.source_text,
            "prompt": case.prompt_text,
            "extra": {**case.extra},
        }
        read = {key: value for key, value in inputs.items() if key in self.reads}
        texts = (
            {"a": case.candidate, "b": case.rival}
            if self.pairwise
            else {"candidate": case.candidate}
        )
        # ASCII escapes keep out the characters at which some languages also end a line.
        return json.dumps({"id": name, **texts, **read}).encode() + b"\n"

    def _listen(self, child: ChildProcess, requests: Requests) -> Answers:
        """Yield answers with an id at once, and the others if there is exactly one a request."""
        waiting, failure = set(requests), None
        unnamed: list[Score] = []
        child.timeout = self.timeout
        try:
            for name, score in child.answers(lambda line: _answer(line, self.pairwise)):
                if len(waiting) == len(requests) and not unnamed:
                    self.pool.check_code()  # It may have been edited while the program started.
                if name in waiting:
                    waiting.remove(name)
                    yield name, score
                else:
                    unnamed.append(score)
                if len(unnamed) > len(requests):
                    break
                if self.lingers and len(unnamed) >= len(waiting):
                    child.timeout = min(self.timeout, 0.2)
        except CallFailed as fault:
            failure = fault.failure
        if failure and failure.timed_out and len(unnamed) >= len(waiting):
            self.lingers, failure = True, None
        if not failure and len(unnamed) == len(waiting) == len(requests):
            yield from zip(requests, unnamed, strict=True)
        elif waiting:
            stopped = failure is not None
            wrote = child.other_lines[-1][:200].strip() if child.other_lines else ""
            failure = _explained(failure, wrote, too_many=len(unnamed) >= len(waiting))
            # A program that answers as it reads stopped at the text after its last answer.
            progress = 0 < len(requests) - len(waiting) + len(unnamed) < len(requests)
            raise CallFailed(failure, suspect=len(unnamed) if progress and stopped else None)


def _explained(failure: Failure | None, wrote: str, *, too_many: bool) -> Failure:
    """Say why answers are missing. `wrote` is the program's last line that was no score."""
    if failure and failure.timed_out:
        return replace(
            failure, message=failure.message + (f"; it wrote {wrote!r}" if wrote else "")
        )
    if failure:
        return replace(failure, message=f"the program {failure.message}")
    if too_many:
        return Failure("the program wrote more than one score for a text")
    return Failure(f"the program wrote {f'{wrote!r}, which is not a' if wrote else 'no'} score")


def _answer(line: bytes, pairwise: bool) -> tuple[str, Score] | None:
    """Return the id on a line of output, if any, and its score, or None if it is no answer."""
    try:
        value: Any = json.loads(line)
    except (ValueError, RecursionError):
        try:
            # awk and bc write ".5" and "nan", which JSON does not allow.
            value = float(line)
        except ValueError:
            value = line.decode(errors="replace")  # A winner may be a bare word.
    name = str(value.pop("id", "")) if isinstance(value, dict) else ""
    if value is None:
        return name, Failure("the program answered null")
    if isinstance(value, dict) and (error := value.pop("error", None)):
        return name, Failure(" ".join(redact(str(error)).split())[:300])
    score = read_winner(value) if pairwise else read_score(value)
    return None if isinstance(score, Failure) and not (pairwise and name) else (name, score)
