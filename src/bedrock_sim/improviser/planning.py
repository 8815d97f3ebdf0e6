"""Which calls a question asks for. It may be one request, several in a row, or a follow-up."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import dropwhile

from .confidence import is_trusted
from .doubts import doubts_about
from .reading import Reading, ranked
from .tokens import Token, Turns, tokenize, written
from .tools import Tool
from .values import typed

TIE = 1.5  # a tool that leads by less is not clearly the better one
MAX_CUTS = 6  # places at which a question is tried as two requests


def closest(tokens: list[Token], tools: Sequence[Tool]) -> Reading:
    """The reading for the tool that fits best, even if it falls short."""
    spans = [*typed(tokens)]
    best, *others = ranked(tokens, spans, tools)
    reading = Reading(tokens, spans, best, *others)
    reading.doubts = doubts_about(reading)
    # If the words say just the same of two tools, only the weights would tell them apart.
    alike = [other.tool for other in others if best.score - other.score < TIE and other.topics == best.topics]
    twins = [other.name for other in alike if other.outline == best.tool.outline]
    if reading.is_sure and (twins or not is_trusted(reading)):
        reading.doubts = {"rivals": twins} if twins else {"unsure": []}
    return reading


def in_context(question: str, earlier: Turns) -> list[Token]:
    return tokenize(*earlier, ("answer" if earlier[-1][0] == "open" else "later", question))


def moves_a_value(now: Reading, earlier: Turns, tools: Sequence[Tool]) -> bool:
    """Whether a value of an earlier question may have gone to another argument: a member's id is not a book's."""
    is_answer = earlier[-1][0] == "open"
    before = closest(tokenize(*[("", text) for _, text in earlier]), [now.tool] if is_answer else tools)
    known = {slot.name: values for slot, values in before.values.items()} if is_answer or before.is_sure else {}
    return any(it in before.values.values() and it != known.get(slot.name) for slot, it in now.values.items())


def one_request(question: str, earlier: Turns, tools: Sequence[Tool]) -> Reading:
    """A question by itself or, if it is an answer or is not enough, after the earlier ones."""
    alone = closest(tokenize(("", question)), tools)
    is_answer = bool(earlier) and earlier[-1][0] == "open"
    if not earlier or (alone.is_sure and not is_answer):
        return alone
    both = closest(in_context(question, earlier), tools)
    if both.is_sure and both.tool.writes and moves_a_value(both, earlier, tools):
        both.doubts = {"unsure": []}
    is_new = bool(alone.matches) if alone.is_sure else "not_asked" in both.doubts
    return both if both.is_sure or (is_answer and not is_new) else alone


def go_together(first: Reading, others: list[Reading]) -> bool:
    """Whether the parts of a question are requests of their own."""
    parts = [first, *others]
    actions = [part for part in parts if part.tool.writes]
    # A part may borrow the verb before it. One before the verb is a remark: "It is on 18, set it to 21".
    is_repeat = all(part.tool is first.tool and (first.orders or not part.orders) for part in others)
    is_ordered = is_repeat or all(part.orders for part in actions)
    # No action follows from "Close it if it rains", "Cancel it. No, where is it?" or "Did you check it and cancel it?"
    left = [token for part in parts for token in part.left]
    is_hedged = any("hedges" in token.tags or (token.is_order and "negations" in token.tags) for token in left)
    is_hedged |= any(token.is_order and "telling" in token.tags for token in first.left)
    # What only one part gives may be meant for both: "in Oslo, and in Rome in Celsius".
    repeats = [other.values for other in others if other.tool is first.tool]
    is_even = all(values.keys() == first.values.keys() and values != first.values for values in repeats)
    given = {slot.name for other in others for slot in other.values}
    is_even &= bool(first.values) or given.isdisjoint(slot.name for slot in first.unused)
    is_named = all(any(token.turn != "past" for token in part.matches) for part in parts)
    return is_ordered and is_even and is_named and all(it.is_sure for it in others) and not (actions and is_hedged)


@lru_cache(maxsize=32)  # a tool loop asks again in each round
def understand(question: str, earlier: Turns, tools: tuple[Tool, ...]) -> list[Reading]:
    """A sure reading for each request in the question, or else the closest reading of the whole."""
    whole, tokens = one_request(question, earlier, tools), tokenize(("", question))
    cuts = [at for at in range(1, len(tokens) - 1) if "request_ends" in tokens[at].tags]
    goes_on = whole.tool.writes and any(it.is_order and "reading_verbs" in it.tags for it in whole.left[1:])
    is_done = whole.is_sure and not goes_on and "rival" not in map(whole.roles.get, whole.unknown)
    for cut in [] if is_done or len(cuts) > MAX_CUTS else cuts[::-1]:
        head, rest = written(tokens[: cut + (tokens[cut].plain == "?")]), written(tokens[cut + 1 :])
        first = one_request(head, earlier, tools)
        if first.missing and not first.tool.writes:  # "the weather and the population in Oslo"
            shared = dropwhile(lambda token: "prepositions" not in token.tags, tokens[cut:])
            first = one_request(f"{head} {written(shared)}", earlier, tools)
        others = understand(rest, (("past", head),), tools) if first.is_sure else []
        lacks_verb = not tokens[cut + 1].is_in("prepositions", "action_verbs")
        may_share_verb = first.orders and len(first.values) > 1 and lacks_verb
        if others and may_share_verb and not go_together(first, others):
            # "Turn the kitchen light on and the hall light off"
            others = understand(f"{first.orders[0].text} {rest}", (), (first.tool,))
        if others and go_together(first, others):
            return [first, *others]
    return [whole]
