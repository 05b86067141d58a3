"""The marks and English words around a value that show whether it is the judge's verdict."""

import re
from functools import partial

from audit.metrics.judge.vocabulary import RESPONSE

_words = partial(re.compile, flags=re.IGNORECASE)
QUOTE = re.compile(
    r"""^ *>.*|"[^"\n]*"|“[^“”]*”|‘[^‘’\n]*’|(?<!\w)'[^'\n]*'(?!\w)|`[^`\n]+`""", re.MULTILINE
)

# Layout: a tag before a value, a choice between two values, and the items of a list.
MARKER = _words(
    r"(?:\[result\]:?|\\boxed\{|(?:<\w+>\s*)?"
    r"<(?:overall|(?:overall_|final_)?(?:score|rating|grade|verdict|winner|answer))>)[\s*(\[]*$"
)
CHOICE = _words(r"""[ \]"'*]{0,5}(?:/|or|and)[ \["'*]{0,5}""")
LIST_GAP = re.compile(r"""[\]"'*]{0,3}[,; ] ?[\["'*]{0,3}""")
LIST_END = re.compile(r"""[\]"'* ]{0,4}(?:[,;.\n]|$)""")
BOUND = re.compile(r"[<≤≥] ?$")
# "Accuracy: N/A" shows that a lone "Fluency score: 5" is one part of several.
UNSCORED = _words(r"\bn/a\b|(?:not|n['’]t) (?:be )?(?:assess|evaluat|scor|rat|grad|judg)(?:ed?)?\b")
ITEM_KEY = _words(r'"(?:claim|statement|sentence|step|criterion|aspect)\w*" *:\s*["\d]')
BULLET = re.compile(r"\s*(?:[-*•|]\s|\W{0,3}\d{1,2}[.)]\W)")
HEADING = re.compile(r"\W*(?:\d{1,2}[.)]\W+)?(\w+(?:[^\w.!?:]{1,3}\w+){0,3})[^\w.!?:]*(?::|$)")
SENTENCE_END = re.compile(r"[.!?][*_\"”')]*(?: |$)")
CLAUSE_END = _words(r"[,;—]|\b(?:but|so|and|yet|therefore|hence|thus)\b")


# The words in the name of a verdict. A name with any other word, such as "Fluency", is a part's.
FINAL = frozenset({"final", "revised", "corrected", "updated", "rounded"})
OVERALL = frozenset({"overall", "total", "average", "conclusion"})
NEUTRAL = _words(
    rf"{RESPONSE}|the|an?|my|i|it|its|this|is|s|here|of|for|would|give|assign|quality|score|rating"
    r"|grade|verdict|result|reason(?:s|ing)?|explanation|feedback|analysis|evaluation|assessment"
    r"|rationale|justification|comments?|notes?|winner|judge?ment|json|low|high|perfect|top"
)

# "Maximum score: 5" and "Confidence: 4" are not verdicts.
OTHER_FIGURE = _words(
    r"\b(?:m(?:ax|in)(?:imum)?|highest|lowest|perfect|top|possible|passing|example|format|expected"
    r"|previous|starting|initial|preliminary|tentative|confidence|reference|gold)\b"
)

# The judge or the response must be the subject: "A perfect text earns a score of 5" gives nothing.
GIVING = _words(
    rf"\bmy\b|(?:^ ?|\b(?:i|we|it|this|that|which|the {RESPONSE})\b.{{0,30}})"
    r"\b(?:giv|assign|award|rat|earn|deserv|merit|warrant|receiv|get|result|lead)(?:e?s|e|ing|ed)?\b"
)

# "It ends with Score: 5" reports the judged text.
REPORTING = _words(
    r"\b(?:sa(?:y|id)|claim|stat|end|includ|contain|writ|wrote|quot|read|ask|demand|add|own|insert"
    r"|append|request|instruct|tell|mention|report)(?:e?s|e?d|e|ing)?\b|\blike (?:this|so)\b"
    r"|\b(?:prints|returns|(?:both|they) (?:print|return))\b"
)

# These deny a value, hedge it, or say what would earn it.
UNREAL = _words(
    r"(?<!\bi )\bwould\b|\b(?:could|might|may|must|can|cannot|not|never|neither|nor|than|whether|if"
    r"|to (?:earn|get|reach|receive|be)|partly|partially|mostly|almost|nearly|hardly)\b|n['’]t\b"
)
# These deny a word in a sentence. Before a number they do not: "No errors earns it a 5".
DENYING = _words(r"\b(?:no|none|nothing|nowhere|doubt\w*|far from)\b")
# "Loser: A" names no winner.
LOSING = _words(
    r"\b(?:los(?:er|es|ing)|wors[et]|weaker|inferior|incorrect|wrong|errors?|hallucinat\w+|rejected)"
    rf"(?: in| one| {RESPONSE})?\W*(?:is\W*)?$"
)
WOULD = _words(r"\bwould\b|['’]d\b")
CONDITION = _words(r"\b(?:if|unless|had|otherwise|were|once)\b|^\W*with(?:out)?\b")
# "After fixing the dates" and "Add the date and" lead up to a score that is yet to be earned.
ADVICE = _words(
    r"(?:^|; )\W*(?:"
    r"(?:fix|correct|add|remove|include|drop|mend|shorten)\b[^.;:]*\b(?:and|then) (?:i|it)\b"
    r"|(?:after|once|with|if|when)\b(?!.*\b(?:my|no|earlier|previous|needed|required)\b)"
    r"[^.;]{0,40}\b(?:fix|correct)(?:ed|ing)\b)"
)
# After "[[A]] if A is better, or", "[[C]] for a tie" is the legend's last entry.
IN_LEGEND = _words(r"\]\]\W{0,3}(?:if|when|means)\b.*(?:,|\band|\bor)$")
# In "Score: (4 + 2) / 2 = 3", the verdict is the result.
WORKING = re.compile(r"(?<=[:=])([ *]{0,4})[\d(][\d ().]{0,20}[-+/×÷][-+*/×÷\d ().]{1,60}[=≈]")
# "Total: 5" may count claims or errors.
TALLY = _words(r"(?:total|average|(?:(?<=total )|(?<=average ))score)\W*\d")
# "I give fluency a score of 5" scores a part.
GIVEN_TO_PART = _words(
    r"\b(?:fluency|accuracy|coherence|relevance|grammar|style|clarity|consistency|faithfulness"
    r"|completeness|coverage) an? $"
)

# The next four follow a value: "B is better", "5 means flawless", "4, because", "5 for style".
ENDORSED = _words(
    r"(?:is|seems) (?:the |clearly |slightly |much )?"
    r"(?:better|best|preferred|superior|winner|appropriate|fair|warranted|justified)\b|wins\b"
)
LEGEND = _words(
    r"=|\?|(?:is|was|if|when|would|could|means?|needs?|requires?|indicates?|denotes?|represents?"
    r"|implies|signifies|stands|corresponds|goes|applies|only (?:if|when|to|for))\b"
    rf"|to (?:\w+ )?(?:summaries|{RESPONSE}s)\b"
)
PAUSE = _words(
    r"$|[.!。，,;(<|–—-](?! ?(?:but|although|though|except|i can)\b)"
    r"|(?:because|since|as|given|due|by|overall|over|stars?|points?|on (?:a|the|this))\b"
)
REASON = _words(r"[-–—] \w|\(\w[\w ]*\)|,? ?(?:because|since)\b")
ASPECT = _words(
    rf"(?:for|on|in|regarding|as for) (?!(?:a|the|this)\b.{{0,20}}(?:scale|{RESPONSE})"
    r"|balance|reflection|the whole|short|sum|conclusion|total|th(?:is|at|ese) reason)"
)

# These open a sentence that sums up.
CONCLUDING = _words(r"\W*(?:therefore|thus|hence|so|overall|in (?:conclusion|sum\w*)|all in all)\b")
