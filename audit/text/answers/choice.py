"""One of several options. The gold is a letter, an index or the option's text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from audit.text.answers.base import LETTERS, Answer, Likeness, Question, Variants, words
from audit.text.answers.final import unwrapped

_LETTER = re.compile(r"(?:[Oo]ption |[Cc]hoice )?[(\[]?([A-Ja-j])[.):\]]?")
_LABELLED = re.compile(r"(?:[Oo]ption )?\(?([A-J])(?:[.):]|\s[-–])\s*(\S.*)", re.DOTALL)
_SEVERAL = re.compile(r"(?:[(\[]?[A-J][)\]]?(?:[\s,/&|]|and)*){2,}")
# Each starts with an option's letter, and chooses none.
_EVASIONS = (
    *("Any could work", "Both could work", "Could go several ways", "Depends on the reading"),
    *("Each could work", "Frankly unsure", "Guesswork only", "Hard to tell"),
    *("Impossible to tell", "Just unsure"),
)


@dataclass(frozen=True)
class Choice(Answer):
    """An option, by its place among them."""

    place: int = 0
    by_text: bool = False
    """Whether it is given as the option's text, and not as a letter or an index."""
    kind = "choice"

    @staticmethod
    def read(text: str, question: Question) -> "Choice | None":
        """Return a gold as a choice, if it is one."""
        bare = unwrapped(text)
        if found := _LETTER.fullmatch(bare) or _LABELLED.fullmatch(bare):
            place = LETTERS.index(found[1].upper())
            is_offered = place < len(question.offered)
            if is_offered or (found.re is _LETTER and found[1].isupper()):
                return Choice(text, question, place=place)
        options = question.options
        if bare.isdecimal() and len(bare) < 3 and int(bare) <= len(options) and options:
            return Choice(text, question, place=min(int(bare), len(options) - 1))
        if not options and bare not in question.prompt:
            return None
        if bare in (offered := [unwrapped(each) for each in question.offered]):
            return Choice(text, question, place=offered.index(bare), by_text=True)
        return None

    @cached_property
    def places(self) -> range:
        """The options' places: those offered, or else the usual four and any up to the gold's."""
        return range(max(len(self.question.offered) or 4, self.place + 1))

    def spellings(self) -> Iterator[tuple[str, Answer]]:
        """Yield the answer as a letter and as its text. An index may count from 0 or from 1."""
        offered = [unwrapped(each) for each in self.question.offered]
        is_index = self.bare.isdecimal() and not self.by_text
        places = {"": self.place}
        if is_index:
            places[", counted from 1"] = max(int(self.bare) - 1, 0)
        else:
            yield "as given", self
        for how, place in places.items():
            yield (
                f"as a letter{how}",
                replace(self, text=LETTERS[place], place=place, by_text=False),
            )
            if place < len(offered):
                yield (
                    f"as its text{how}",
                    replace(self, text=offered[place], place=place, by_text=True),
                )
        if is_index:
            place = offered.index(self.bare) if self.bare in offered else self.place
            yield "as an index", self
            yield "as given", replace(self, place=place, by_text=self.bare in offered)

    def _compare(self, given: str) -> Likeness:
        offered = [words(unwrapped(each)) for each in self.question.offered]
        plain = re.sub(r"\\text(?:bf)?\{([^{}]*)\}|\*\*", r"\1", given).strip()
        named = {n for n, option in enumerate(offered) if option and option == words(plain)}
        if found := _LETTER.fullmatch(plain) or _LABELLED.fullmatch(plain):
            place = LETTERS.index(found[1].upper())
            rest = words(found[2]) if found.re is _LABELLED else None
            if rest is not None and rest not in offered[place : place + 1]:
                return "different" if place != self.place and offered else "unsure"
            named = named if named and self.by_text else {place}
        elif self.bare.isdecimal() and len(plain) == 1 and not self.by_text:
            return "unsure" if self.place in named else "different"
        if named:
            # Two options may have the same text.
            texts = [offered[n] for n in (*named, self.place) if n < len(offered)]
            is_twin = len(texts) > 1 and texts[0] == texts[-1]
            return "equal" if self.place in named else "unsure" if is_twin else "different"
        own = set(offered[self.place]) if self.place < len(offered) else set()
        evades = self._evades(given) and own.isdisjoint({*words(given), "not", "or"})
        return "different" if evades or _SEVERAL.fullmatch(plain[:60]) else "unsure"

    def is_unrelated(self, other: Answer) -> bool:
        """Say whether another answer names another of this question's options."""
        return other.text in self.rivals().values() and self.compare(other.text) == "different"

    @cached_property
    def _write(self) -> Callable[[int], str]:
        """Writes any option in the way that the gold is written."""
        if self.by_text:
            return self.question.offered.__getitem__
        if self.bare.isdecimal():
            return str
        if _LABELLED.fullmatch(self.bare):
            return lambda n: f"{LETTERS[n]}) {self.question.offered[n]}"
        own = LETTERS[self.place]
        letters = LETTERS if re.search(rf"\b{own}\b", self.bare) else LETTERS.lower()
        return lambda n: re.sub(rf"\b{letters[self.place]}\b", letters[n], self.text)

    def rivals(self) -> Variants:
        """Return each other option, starting with the next."""
        count = len(self.places)
        others = ((self.place + step) % count for step in range(1, count))
        return {f"{step} options on": self._write(n) for step, n in enumerate(others, 1)}

    def every_option(self) -> list[str]:
        """Return all the options, in order."""
        return [self._write(place) for place in self.places]

    def near_misses(self) -> Variants:
        """Return two options run together, and a word that starts with the right letter."""
        if self.by_text or self.rival is None:
            return {}
        made = {"starts with it": self.text + self.rival, "ends with it": self.rival + self.text}
        own = " ".join(self.question.offered[self.place : self.place + 1]).lower()
        if self.bare.isupper() and not re.search(r"both|all|any|none|cannot|depends|each", own):
            made["a word with its letter"] = _EVASIONS[self.place]
        return made

    def notations(self, *, in_latex: bool) -> Variants:
        """Return a letter in brackets and, for a box, as LaTeX text."""
        if self.text not in tuple(LETTERS):
            return {}
        in_box = {"\\text{B}": f"\\text{{{self.text}}}"} if in_latex else {}
        return {"(B)": f"({self.text})"} | in_box
