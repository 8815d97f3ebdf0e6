"""Step 3: what forbids a call. These rules hold whatever the weights say."""

from .reading import TOPICS, Claim, Reading
from .tokens import Token
from .values import TEXTS
from .words import WORDS, senses


def is_asked(reading: Reading) -> bool:
    """Whether an action is asked for, and not asked about or told of. One that removes something needs its own verb."""
    tokens, verbs, removes = [it for it in reading.tokens if it.turn != "past"], reading.verbs, reading.tool.removes
    opening = {tag for token in tokens if token.is_order or "please" in token.tags for tag in token.tags}
    is_polite = bool(opening & {"please", "wishes", "requests"})
    ends = [tokens[-1], *(token for token in tokens for verb in verbs if token.clause == verb.clause + 1)]
    is_question = any(it.plain == "?" for it in ends) and not is_polite and (removes or "permissions" not in opening)
    particle = {"on", "off", "in", "out"}.intersection(reading.tool.words[1:2])  # "Check booking 12" is not check_in
    if is_question or particle.difference(*(token.plain.split("_") for token in tokens)):
        return False
    tells = any("telling" in token.tags and token.before.plain in ".!?," and token.turn != "answer" for token in tokens)
    tells |= any(verb.before.is_in("before_plans") for verb in verbs)
    may_be_told = removes or any(token.turn or (token in verbs and token.plain.endswith("ed")) for token in tokens)
    return bool(reading.orders) or not (tells or (may_be_told and not is_polite) or (removes and not verbs))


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
    if token not in reading.unknown:
        return is_central and (reading.roles[token] == "option" or (token.case == "capital" and not token.senses))
    is_object = (token.before.before if "articles" in token.before.tags else token.before) in reading.orders
    is_narrower = is_in_order and tool.removes and token.plain != "off"  # "Cancel the gift wrap on order 7"
    is_other_action = orders_an_action(token) and "broad_verbs" not in token.tags
    return is_object or is_narrower or is_other_action or (token.case == "capital" and is_central)


def orders_an_action(token: Token) -> bool:
    return token.is_order and "action_verbs" in token.tags and "ask_for_facts" not in token.tags


def stops_look_up(token: Token, reading: Reading) -> bool:
    is_central = token.clause in reading.central
    if token.is_value:  # one may be left in a remark, and so may the "two" of "multiply two numbers"
        is_amount = not token.plain.isalpha() or "unit" in token.after.tags
        return (is_central or token.kind in ("quote", "email")) and is_amount and token.after.after.plain != "ago"
    if "arithmetic" in token.tags and token.before.kind == token.after.kind == "number":
        return senses(WORDS["operators"].get(token.plain, token.plain)).isdisjoint(reading.tool.ranks)
    if "backwards" in token.tags and reading.roles[token] != "name":  # "Count back ten days"
        return any(slot.unit and slot.kind == "number" and values[0] > 0 for slot, values in reading.values.items())
    is_strange = token in reading.unknown
    if (is_strange or reading.roles[token] == "option") and {"and", "or"} & {token.before.plain, token.after.plain}:
        return is_central and bool(reading.claims)  # it may be one more item: "in math or English"
    return is_strange and (orders_an_action(token) or (reading.roles[token] == "limit" and is_central))


def is_other_number(claim: Claim, reading: Reading) -> bool:
    """Whether a number says something else than its argument does."""
    slot, first, tool = claim.slot, claim.span.tokens[0], reading.tool
    before, after = first.before, claim.span.tokens[-1].after
    if first.kind == "number" and "number" in (before.kind, first.after.kind):  # "Refund 20 2001"
        return not slot.is_positional and slot.named.isdisjoint(before.senses | after.senses)
    is_labelled = reading.roles.get(before) == "name" and not before.senses & slot.named
    if slot.label == "id":  # "Cancel 3 orders", "Cancel my order for 2", and "loan 88" for list_loans(member_id)
        is_count = after.group == "-s" and after in reading.matches
        is_count |= before.plain == "for" and before.before in reading.matches and tool.removes
        return is_count or (is_labelled and f"{before.plain}s" in tool.words)
    if not slot.required and after.group == "-s" and not slot.named & {"count", "people"}:
        return after.senses.isdisjoint(slot.named | slot.described)  # "two rabbits" is not an age
    is_delay = before.plain == "in" and bool(slot.unit) and any(other.label == "id" for other in reading.values)
    return is_delay or (is_labelled and "people" in slot.named and not after.senses)  # "in 2 months", "Book table 3"


def is_misread(claim: Claim, reading: Reading) -> bool:
    slot, (kind, tokens, values), _ = claim
    lists = sum(len(found) > 1 for found in reading.values.values())
    if len(values) > 1 and not slot.is_list and (lists > 1 or slot.is_positional):
        return True  # which values go with which?
    if kind not in TEXTS:
        return slot.kind == "number" and is_other_number(claim, reading)
    first, last, is_refused = tokens[0], tokens[-1], slot.kind == "name" and "limit" in map(reading.roles.get, tokens)
    is_refused |= kind != "said" and first.is_in("negations", "hedges")
    if is_refused or not reading.tool.writes or kind == "said":
        return is_refused
    is_cut = any(token.case == "capital" and token in reading.left for token in (first.before, last.after))
    is_remark = kind != "name" and first.turn != "answer" and {first.before.plain, last.after.plain} <= {*".!?"}
    # "Pride and Prejudice" may be one title or two, and "3 onions and honey" has a number for one item only.
    is_title = first.case != "lower" and last.case == "capital" and slot.kind in ("name", "free_text")
    is_joined = len(values) > 1 or any("joins" in token.before.tags for token in tokens[1:])
    is_unclear = is_joined and ((is_title and len(values) < 3) or first.before.is_value)
    return is_cut or is_remark or is_unclear or any(map(orders_an_action, tokens[1:]))


def doubts_about(reading: Reading) -> dict[str, list[str]]:
    writes = reading.tool.writes
    doubts: dict[str, list[str]] = {"not_asked": []} if writes and not is_asked(reading) else {}
    used = [*reading.matches, *(claim.span.tokens[-1] for claim in reading.claims)]
    is_old = reading.tokens[-1].turn and all(token.turn in ("past", "open") for token in used)
    is_switch = "rival" in reading.roles.values() and {token.turn for token in reading.matches} == {"past"}
    may_be_swapped = writes and not reading.orders and sum(claim.span.kind in TEXTS for claim in reading.claims) > 1
    is_bare = not reading.match.roles and all(claim.span.kind == "number" for claim in reading.claims)
    is_firm = any(span.kind not in TEXTS and not slot.is_positional for slot, span, _ in reading.claims)
    is_bare |= not (reading.matches or is_firm or "close" in reading.roles.values())
    # "Thanks", "And 8" after a call to another tool, "Lena is borrowing Azul", a bare number, or small talk
    if is_old or is_switch or may_be_swapped or is_bare:
        doubts["unsure"] = []
    left = [token for token in reading.left if (stops_action if writes else stops_look_up)(token, reading)]
    left += [claim.span.tokens[0] for claim in reading.claims if is_misread(claim, reading)]
    return doubts | ({"left_over": [token.text for token in left]} if left else {})
