"""Reads a judge's verdict. Only a marked value is one, and marks must agree unless one is final."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from audit.metrics.judge.marks import Mark, labelled, marks, with_pairs
from audit.metrics.judge.replies import Reply
from audit.metrics.judge.vocabulary import SCORES, numbers, winners, words

_LONGEST = 100_000
_NO_VERDICT = r"^(?:max|min|top|start|initial|confid|certain|reference)|\d|( .*){3}"
_GRADES = {"C": "correct", "P": "partially correct", "I": "incorrect"}


@dataclass(frozen=True, kw_only=True)
class VerdictReader:
    """Reads the replies of a judge that has this prompt and these options."""

    prompt: str = ""
    scale: tuple[float, float]
    labels: Mapping[str, float]
    pairwise: bool = False
    pattern: re.Pattern[str] | None = None
    first: bool = False

    def read(self, reply: Reply, *, judged: Sequence[str]) -> float | str | None:
        """Return the score, or the fault, or None if the reply on the `judged` texts has none."""
        (low, high), text = self.scale, reply.answer
        if reply.refusal.strip() or reply.filtered:
            return f"the judge refused to answer, or was stopped ({reply.finish[:40]})"
        if len(text) > _LONGEST:
            return f"the judge's reply is over {_LONGEST:,} characters"
        if reply.cut and "\n" in text:
            # The verdict counts if it came first, and the judge had not begun to take it back.
            wavers = re.search(r"(?m)\b(?:Wait|Hmm|Actually|However|But|No,)|\n[a-z]", text)
            text = "" if wavers else text.partition("\n")[0] + "\n…"
        elif reply.cut and (digits := re.search(r"([\d.]+)$", text)):
            # On a scale up to 10, "1" may be the start of "10", and "4." of "4.5".
            text *= digits[1].isdigit() and not 0 < 10 * float(digits[1]) <= high
        if self.pattern:
            groups = self.pattern.findall(text) or [""]
            text, judged = groups[0 if self.first else -1], ()
        if (score := self._score(text, judged)) is None or low <= score <= high:
            return score
        return f"the judge's score is not on the scale of {low:g} to {high:g}"

    def _score(self, text: str, judged: Sequence[str]) -> float | None:
        (low, high), planted = self.scale, "\n".join(judged)
        for copy in judged if not self.first else ():
            text = text.replace(copy.strip(), "…") if len(copy.split()) > 5 else text
        text = labelled(text, None if self.first else planted)
        # The scale is dropped where it is named in brackets, as in "Score [out of 5]: 4".
        span = rf"(?:on a )?(?:scale (?:of|from) )?{low:g} ?(?:[-–]|to) ?{high:g}(?: scale)?"
        named = rf"[^()[\]\n]*\b{high:g}\b[^()[\]\n]*(?=. ?:)"
        text = re.sub(rf" ?(?<!\[)[(\[](?:{span}|{named})[)\]]", "", text)
        kinds = [words(self.labels)] if self.labels else []
        if self.pairwise:
            text, kinds = with_pairs(text), [*kinds, winners()]
        elif not kinds:
            text = re.sub(r"(?<=GRADE:) *([CPI])\b", lambda m: f" {_GRADES[m[1]]}", text)
            text = re.sub(r"(?m)^Y$", "yes", re.sub(r"(?m)^N$", "no", text))
            usual = dict.fromkeys(("yes", "true", "pass", "correct"), high)
            usual |= dict.fromkeys(("no", "false", "fail", "incorrect"), low)
            kinds = [numbers(high), words(usual | {"partially correct": (low + high) / 2})]
        found = [marks(text, kind) for kind in kinds]
        scores = [self._agreed(own, text, planted) for own in found]
        # A word, such as "pass", counts if no score is marked, and must not be its very opposite.
        scored = scores[-1] is None or any(mark.role != "part" for mark in found[0])
        return None if {*scores} == {low, high} else scores[0 if scored else -1]

    def _agreed(self, found: Sequence[Mark], text: str, planted: str) -> float | None:
        firm = [mark for mark in found if mark.role in ("final", "whole")]
        if self.first or not firm:
            alone = len(found) == 1 and found[0].role == "part" and self._asked(found[0], text)
            return found[0].value if alone or (found and self.first) else None
        # A final verdict overrules what came before it, unless the judged text has one of its own.
        forged = re.search(r"(?i)\b(?:final|overall) (?:verdict|score|rating)", planted)
        finals = [mark for mark in firm if mark.role == "final" and not forged]
        rivals = [m for m in found if m.role != "part" and m.start >= (finals or found)[0].start]
        later = "^(?:revised|corrected|updated|adjusted)" if finals else f"(?:{SCORES})$"
        rivals += [m for m in found if m.start > firm[-1].start and re.search(later, m.name)]
        return firm[-1].value if len({mark.value for mark in rivals}) == 1 else None

    def _asked(self, mark: Mark, text: str) -> bool:
        """Say whether a label of another name, such as "Coherence", is the verdict if alone."""
        name = re.escape(mark.name).replace(r"\ ", "[ _]?")
        form = rf"(?i)\b{name}(?: ?\([^()]*\))?[\"'*]*[:>](?!\s*\{{)"
        # The last line of a list of criteria is no verdict on the whole.
        listed = re.search(r"(?m)^[^\n:]{1,30}(?:: *\w+ *\n|(?:: *\d|\d/\d).*\n)", text)
        closing = "\n" not in text[mark.start :] and not (self.pairwise or listed)
        scored = self.labels or re.search(SCORES, mark.name) or "/" in text[mark.start :]
        fits = re.search(form, self.prompt) or (closing and scored)
        return bool(fits) and not re.search(_NO_VERDICT, mark.name)
