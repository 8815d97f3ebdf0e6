"""Step 3: what forbids a call. These rules hold whatever the weights say."""

from .misreadings import is_misread
from .reading import TOPICS, Reading
from .tokens import Token, is_greeting
from .tools import TIMES, Slot
from .values import TEXTS, joins_sizes
from .words import WORDS, senses


def is_asked(reading: Reading) -> bool:
    """Whether an action is asked for, and not asked about or told of. One that removes something needs its own verb."""
    tokens, verbs, removes = [it for it in reading.tokens if it.turn != "past"], reading.verbs, reading.tool.removes
    opening = {tag for token in tokens if token.is_order or "please" in token.tags for tag in token.tags}
    is_polite = bool(opening & {"please", "wishes", "requests"})
    ends = [tokens[-1], *(token for token in tokens for verb in verbs if token.clause == verb.clause + 1)]
    is_question = any(it.plain == "?" for it in ends) and not is_polite and (removes or "permissions" not in opening)
    tells = any("telling" in token.tags and token.before.plain in ".!?," and token.turn != "answer" for token in tokens)
    tells |= any(verb.before.is_in("before_plans") for verb in verbs)
    may_be_told = removes or tokens[-1].turn == "later" or any(verb.plain.endswith("ed") for verb in verbs)
    is_implied = not (tells or (may_be_told and not is_polite) or (removes and not verbs))
    particle = {"on", "off", "in", "out"}.intersection(reading.tool.words[1:2])  # "Check booking 12" is not check_in
    lacks_particle = particle.difference(*(token.plain.split("_") for token in tokens))
    return not is_question and not lacks_particle and (bool(reading.orders) or is_implied)


def orders_an_action(token: Token) -> bool:
    return token.is_order and "action_verbs" in token.tags and "ask_for_facts" not in token.tags


def gaps_named_by(token: Token, reading: Reading) -> list[Slot]:
    is_name = reading.roles[token] == "argument" and token.plain != "number"
    return [slot for slot in reading.unused if is_name and token.senses & slot.named]


def stops_action(token: Token, reading: Reading) -> bool:
    tool, is_central = reading.tool, token.clause in reading.central
    is_in_order = token.clause in [verb.clause for verb in reading.orders]
    if "negations" in token.tags:  # in "Cancel it, I don't need it", it denies nothing that was asked for
        return token.is_order or is_in_order or not reading.orders
    asks = "question_words" in token.tags or (token.is_order and "checks" in token.tags and not reading.orders)
    if (asks and is_central and token.plain not in tool.words) or token.plain in tool.opposites:
        return True  # "Tell me how to cancel it", "Can you check that the light is on?", and "off" for turn_on
    if token in reading.unknown and senses(token.plain.removeprefix("un")) & tool.named:  # "unpaid", for mark_paid
        return True
    if "relative" in token.tags and tool.replaces:
        beside = (token.after.kind, token.before.kind, token.before.before.kind)  # "up by 2", "2 degrees higher"
        return "number" in beside and token.plain != "up_to"
    if token.is_value or "hedges" in token.tags or ("narrowing" in token.tags and is_in_order and tool.removes):
        return reading.roles[token] not in (*TOPICS, "option") and token.plain != "one"
    if token not in reading.unknown:  # an option, or the name of an argument that has no value: "reference rent"
        return bool(gaps_named_by(token, reading)) or (is_central and reading.roles[token] == "option")
    is_object = token.before_article in reading.orders
    is_narrower = is_in_order and tool.removes  # "Cancel the gift wrap on order 7"
    has_object = "articles" in token.after.tags or token.after in reading.matches  # "Duplicate task 5"
    may_be_verb = token.is_order and token.group != "-ed" and all(verb.turn != token.turn for verb in reading.orders)
    names_rival = reading.roles[token] == "rival" and "action_verbs" in token.tags  # "Remind me", for add_meeting
    is_verb = orders_an_action(token) or (may_be_verb and (has_object or names_rival))
    is_other_action = is_verb and "broad_verbs" not in token.tags
    return is_object or is_narrower or is_other_action or (token.case == "capital" and is_central)


def stops_look_up(token: Token, reading: Reading) -> bool:
    is_central = token.clause in reading.central
    if token.kind == "vague" and any(slot.kind in TIMES for slot in reading.unused):  # "Trains to Graz tomorrow"
        return True
    if token.is_value:  # one may be left in a remark, and so may the "two" of "multiply two numbers"
        is_amount = not token.plain.isalpha() or "unit" in token.after.tags
        is_by_id = {slot.label for slot in reading.tool.slots} in ({"id"}, {"code"})  # "Order 7 is 3 days late"
        is_aside = is_by_id and (token.kind == "vague" or token.after.group in ("unit", "-s"))
        return (is_central or token.kind in ("quote", "email")) and is_amount and not is_aside
    if reading.roles[token] == "option" and "hedges" in token.tags:  # a "half marathon" is no marathon
        return True
    if "arithmetic" in token.tags and token.before.kind == token.after.kind == "number":
        sign = senses(WORDS["operators"].get(token.plain, token.plain))
        return not joins_sizes(token, reading.tool) and sign.isdisjoint(reading.tool.ranks)
    if "backwards" in token.tags and reading.roles[token] != "name":  # "Count back ten days"
        return any(slot.unit and slot.kind == "number" and values[0] > 0 for slot, values in reading.values.items())
    if any(slot.kind == "number" for slot in gaps_named_by(token, reading)):  # another argument may have its number
        return any(it.kind == "number" for it in reading.tokens[reading.tokens.index(token) :][:5])
    return token in reading.unknown and (orders_an_action(token) or (reading.roles[token] == "limit" and is_central))


def only_forbids(reading: Reading) -> bool:
    """Whether a question only forbids an action, as "Do not unlock the door" does. That asks for no look-up."""
    denials = [it for it in reading.left if it.is_in("negations") and (it.is_order or it.before.is_order)]
    goes_on = any(it.is_in("reading_verbs", "question_words") or it.plain in ",;.-" for it in reading.left[:-1])
    return not goes_on and any(it.after.is_in("action_verbs") for it in denials)


def is_about_other_thing(reading: Reading) -> bool:
    """Whether an option is only hinted at, and said of something else: "The money has arrived" is no delivery."""
    hints = [claim.span.tokens[0] for claim in reading.claims if claim.span.kind == "like option"]
    subjects = [it.clause for it in reading.unknown if it.before.is_order and it.before.is_in("articles")]
    return not reading.orders and any(hint.clause in subjects for hint in hints)


def is_vague(reading: Reading) -> bool:
    """Whether too little points to this very call."""
    used = [*reading.matches, *(claim.span.tokens[-1] for claim in reading.claims)]
    is_old = bool(reading.tokens[-1].turn) and all(token.turn in ("past", "open") for token in used)  # "Thanks"
    asks = any(token.plain == "?" or token.is_in("telling", "reading_verbs") for token in reading.tokens)
    asks &= not is_greeting(reading.tokens)  # "Hi, how are you?"
    is_loose = all(claim.span.kind in (*TEXTS, "number") for claim in reading.claims)
    is_bare = is_loose and not reading.matches and not (asks and reading.claims)  # "I like Oslo", "And 8"
    # A remark may give an option in other words: "Waive the fine, she was ill".
    has_gap = bool(reading.unknown) and any(slot.kind in ("choice", "flag") for slot in reading.unused)
    is_switch = "rival" in reading.roles.values() and {it.turn for it in reading.matches} == {"past"}  # to another tool
    texts = [claim for claim in reading.claims if claim.span.kind in TEXTS]
    may_be_swapped = reading.may_be_swapped and (reading.tool.writes or len(texts) > 1)
    is_amiss = (has_gap or is_about_other_thing(reading)) if reading.tool.writes else only_forbids(reading)
    return is_old or is_switch or is_bare or may_be_swapped or is_amiss


def doubts_about(reading: Reading) -> dict[str, list[str]]:
    writes = reading.tool.writes
    doubts: dict[str, list[str]] = {"not_asked": []} if writes and not is_asked(reading) else {}
    doubts |= {"unsure": []} if is_vague(reading) else {}
    left = [token for token in reading.left if (stops_action if writes else stops_look_up)(token, reading)]
    left += [claim.span.tokens[0] for claim in reading.claims if is_misread(claim, reading)]
    return doubts | ({"left_over": [token.text for token in left]} if left else {})
