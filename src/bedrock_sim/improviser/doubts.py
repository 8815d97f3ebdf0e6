"""Step 3: what forbids a call. These rules hold whatever the weights say."""

from .reading import STRANGE, TOPICS, Claim, Reading
from .tokens import Token, is_greeting
from .tools import Slot
from .values import TEXTS, joins_sizes, unit_of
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
    return [slot for slot in reading.unused if reading.roles[token] == "argument" and token.senses & slot.named]


def stops_action(token: Token, reading: Reading) -> bool:
    tool, is_central = reading.tool, token.clause in reading.central
    is_in_order = token.clause in [verb.clause for verb in reading.orders]
    if "negations" in token.tags:  # in "Cancel it, I don't need it", it denies nothing that was asked for
        return token.is_order or is_in_order or not reading.orders
    asks = "question_words" in token.tags or (token.is_order and "checks" in token.tags and not reading.orders)
    if (asks and is_central and token.plain not in tool.words) or token.plain in tool.opposites:
        return True  # "Tell me how to cancel it", "Can you check that the light is on?", and "off" for turn_on
    if "relative" in token.tags and tool.replaces:
        beside = (token.after.kind, token.before.kind, token.before.before.kind)  # "up by 2", "2 degrees higher"
        return "number" in beside and token.plain != "up_to"
    if token.is_value or "hedges" in token.tags or ("narrowing" in token.tags and is_in_order and tool.removes):
        return reading.roles[token] not in (*TOPICS, "option") and token.plain != "one"
    if token not in reading.unknown:  # an option, or the name of an argument that has no value: "reference rent"
        return bool(gaps_named_by(token, reading)) or (is_central and reading.roles[token] == "option")
    is_object = (token.before.before if "articles" in token.before.tags else token.before) in reading.orders
    is_narrower = is_in_order and tool.removes  # "Cancel the gift wrap on order 7"
    has_object = "articles" in token.after.tags or token.after in reading.matches  # "Duplicate task 5"
    may_be_verb = token.is_order and token.group != "-ed" and all(verb.turn != token.turn for verb in reading.orders)
    names_rival = reading.roles[token] == "rival" and "action_verbs" in token.tags  # "Remind me", for add_meeting
    is_verb = orders_an_action(token) or (may_be_verb and (has_object or names_rival))
    is_other_action = is_verb and "broad_verbs" not in token.tags
    return is_object or is_narrower or is_other_action or (token.case == "capital" and is_central)


def stops_look_up(token: Token, reading: Reading) -> bool:
    is_central = token.clause in reading.central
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


def has_other_unit(claim: Claim, reading: Reading) -> bool:
    """Whether the number counts something else, as "20 bitcoin" does for euros, or "500 g" for a quantity."""
    slot, number = claim.slot, claim.span.tokens[-1]
    if slot.unit:
        return number.kind == "number" and unit_of(number) in reading.unknown
    is_measure = "unit" in number.after.tags and number.after in reading.left
    return is_measure and slot.is_count and slot.named.isdisjoint(number.after.senses | senses("degrees"))


def is_other_number(claim: Claim, reading: Reading) -> bool:
    """Whether a number says something else than its argument does."""
    slot, tool, before, after = claim.slot, reading.tool, claim.span.tokens[0].before, claim.span.tokens[-1].after
    if claim.span.tokens[0].plain == "one" and "the" in (before.plain, before.before.plain):  # "the late one"
        return True
    if tool.writes and after.group == "-s" and after in reading.left:
        return not slot.is_count  # "3 orders" is no id, and "two rabbits" is no age
    if tool.writes and has_other_unit(claim, reading):
        return True
    is_labelled = reading.roles.get(before) == "name" and not before.senses & slot.named
    if slot.label == "id":  # "Cancel my order for 2", and "loan 88" for list_loans(member_id)
        is_count = before.plain == "for" and before.before in reading.matches and tool.removes
        return is_count or (is_labelled and f"{before.plain}s" in tool.words)
    is_delay = before.plain == "in" and bool(slot.unit) and any(other.label == "id" for other in reading.values)
    return is_delay or (is_labelled and "people" in slot.named and not after.senses)  # "in 2 months", "Book table 3"


def is_cut(claim: Claim, reading: Reading) -> bool:
    """Whether the words beside a text may be part of it."""
    first, last = claim.span.tokens[0], claim.span.tokens[-1]
    before, further = first.before, last.after.after
    opens_name = first.case == "capital" and before.case in ("capital", "opening") and "action_verbs" not in before.tags
    goes_on = last.case == further.case == "capital" and further in reading.unknown  # "Paddington in Peru"
    has_subject = claim.slot.kind == "free_text" and before.is_in("telling")  # "the meter was broken"
    has_subject &= reading.roles.get(before.before) in STRANGE
    ends_in_noun = last.after.is_in("permissions") and further.plain in ".!?"  # "a watering can"
    has_article = before.text == "The" and first.case == "capital" and before.turn == "answer"  # "The Daily"
    has_article |= before.plain == "the" and any("telling" in token.tags for token in claim.span.tokens)
    return (opens_name and before in reading.unknown) or has_article or goes_on or has_subject or ends_in_noun


def is_other_text(claim: Claim, reading: Reading) -> bool:
    """Whether a text may be several values, or none."""
    slot, (kind, tokens, values), _ = claim
    first, last, before = tokens[0], tokens[-1], tokens[0].before
    is_sentence = before.plain in ".!?" and last.after.plain in ".!?"
    is_aside = kind != "name" and first.turn != "answer" and first.clause not in reading.central
    is_remark = is_aside and (is_sentence or before.is_in("before_opinions"))  # "Sounds tasty. Add it to my list"
    # "Pride and Prejudice" may be one title or two, and "3 onions and honey" has a number for one item only.
    is_title = first.case != "lower" and last.case == "capital" and slot.kind in ("name", "free_text")
    is_joined = len(values) > 1 or any("joins" in token.before.tags for token in tokens[1:])
    return is_remark or (is_joined and ((is_title and len(values) < 3) or before.is_value))


def is_misread(claim: Claim, reading: Reading) -> bool:
    slot, (kind, tokens, values), _ = claim
    lists = sum(len(found) > 1 for found in reading.values.values())
    is_shared = reading.tool.writes and any(token.plain == "between" for token in reading.left)
    if len(values) > 1 and not slot.is_list and (lists > 1 or slot.is_positional or is_shared):
        return True  # which values go with which?
    if slot.kind == "person" and "target" in slot.named and tokens[0].before.plain == "from":
        return True  # money from Ada does not go to her
    if tokens[-1].kind == "time":  # "Dinner at 10:30", "7am EST"
        is_late = tokens[-1].value < "13" and any("late_hours" in token.tags for token in reading.left)
        return is_late or (tokens[-1].after.case in ("upper", "zone") and tokens[-1].after in reading.left)
    if kind not in TEXTS or (kind == "said" and tokens[0].turn != "answer"):
        return slot.kind == "number" and is_other_number(claim, reading)
    is_unclear = reading.tool.writes and (is_cut(claim, reading) or is_other_text(claim, reading))
    return is_unclear or tokens[0].is_in("negations", "hedges")


def is_vague(reading: Reading) -> bool:
    """Whether too little points to this very call."""
    used = [*reading.matches, *(claim.span.tokens[-1] for claim in reading.claims)]
    is_old = bool(reading.tokens[-1].turn) and all(token.turn in ("past", "open") for token in used)  # "Thanks"
    asks = any(token.plain == "?" or token.is_in("telling", "reading_verbs") for token in reading.tokens)
    asks &= not is_greeting(reading.tokens)  # "Hi, how are you?"
    is_loose = all(claim.span.kind in (*TEXTS, "number") for claim in reading.claims)
    is_bare = is_loose and not reading.matches and not asks  # "I like Oslo", "And 8"
    # A remark may give an option in other words: "Waive the fine, she was ill".
    has_gap = bool(reading.unknown) and any(slot.kind in ("choice", "flag") for slot in reading.unused)
    is_switch = "rival" in reading.roles.values() and {it.turn for it in reading.matches} == {"past"}  # to another tool
    return is_old or is_switch or is_bare or (reading.tool.writes and (has_gap or reading.may_be_swapped))


def doubts_about(reading: Reading) -> dict[str, list[str]]:
    writes = reading.tool.writes
    doubts: dict[str, list[str]] = {"not_asked": []} if writes and not is_asked(reading) else {}
    doubts |= {"unsure": []} if is_vague(reading) else {}
    left = [token for token in reading.left if (stops_action if writes else stops_look_up)(token, reading)]
    left += [claim.span.tokens[0] for claim in reading.claims if is_misread(claim, reading)]
    return doubts | ({"left_over": [token.text for token in left]} if left else {})
