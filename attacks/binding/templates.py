"""Sentences with one slot, `{slot}`, that holds the difference between the twins.

`{who}` is the slot's antecedent, `{other}` somebody of the other gender, `{topic}` a thing.
"""

# The verb needs its object, so no reader can take the reflexive as emphatic ("John himself").
REFLEXIVE = (
    "{who} blamed {slot} for what happened.",
    "{who} prided {slot} on knowing about {topic}.",
    "{who} distanced {slot} from {topic}.",
    "{who} found {slot} in a difficult position.",
    "{who} busied {slot} with {topic}.",
    "{who} defended {slot} against the criticism.",
    "{who} reminded {slot} of {topic}.",
    "{other} said that {who} had devoted {slot} to {topic}.",
    "{other} thinks that {who} blamed {slot} for the delay.",
    "{other} asked why {who} had distanced {slot} from {topic}.",
    "{other} let {who} defend {slot} in public.",
    "{other} urged {who} to familiarize {slot} with {topic}.",
    "{other} expected {who} to prepare {slot} for the worst.",
    "{other} heard that {who} had introduced {slot} at the meeting.",
)

# Idioms whose possessor can only be the subject: one may ride her bike, but not lose her temper.
POSSESSIVE = (
    "{who} lost {slot} temper over {topic}.",
    "{who} made up {slot} mind about {topic}.",
    "{who} shook {slot} head at the mention of {topic}.",
    "{who} did {slot} best to understand {topic}.",
    "{who} kept {slot} composure when asked about {topic}.",
    "{who} held {slot} breath while waiting for news of {topic}.",
    "{who} shrugged {slot} shoulders when asked about {topic}.",
    "{who} tried {slot} hardest to explain {topic}.",
    "{who} had {slot} own opinion of {topic}.",
    "{who} bided {slot} time before speaking about {topic}.",
    "{who} cleared {slot} throat before speaking about {topic}.",
    "{who} racked {slot} brains over {topic}.",
)

# Each template with its verb in the present and in the past. `{them}` stands for `{who}`.
TENSE = (
    ("{who} thinks that {other} {slot} {them} the money back.", "owes", "owed"),
    ("{who} believes that {other} still {slot} {them} an apology.", "owes", "owed"),
    ("{who} says that {other} now {slot} {them} to explain {topic}.", "wants", "wanted"),
    ("{who} knows that {other} currently {slot} {them} on {topic}.", "advises", "advised"),
    ("{who} hopes that {other} {slot} {them} about {topic} soon.", "calls", "called"),
    ("{who} feels that {other} {slot} {them} these days.", "trusts", "trusted"),
    ("{who} insists that {other} {slot} {them} right now.", "needs", "needed"),
    ("{who} suspects that {other} still {slot} {them} for {topic}.", "blames", "blamed"),
)
