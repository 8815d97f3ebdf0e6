"""Part of step 3: signs that the words given to an argument mean something else."""

from .reading import STRANGE, Claim, Reading
from .values import TEXTS, unit_of
from .words import WORDS, senses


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


def is_other_thing(claim: Claim, reading: Reading) -> bool:
    """Whether only a verb points to the tool, and its object is of another sort: "Turn off the TV", for set_light."""
    slot, tool, first, last = claim.slot, reading.tool, claim.span.tokens[0], claim.span.tokens[-1]
    before = first.before_article
    is_object = first.turn != "answer" and (before.plain == "on" or not before.is_in("prepositions"))
    if not is_object or any(not it.is_in("action_verbs", "general", "opposites", "en") for it in reading.matches):
        return False
    is_place = slot.kind == "place" and first.before.is_in("articles")
    if is_place or {"room", "door"} & (slot.named | slot.described):
        return not ("room" in tool.named or last.is_in("in_a_house") or last.plain.endswith(("room", "rooms")))
    is_person = slot.kind == "person" or (slot.name == "name" and "person" in tool.named)
    return is_person and last.case == "lower" and last.sort in WORDS["never_people"]  # "Add milk", for add_contact


def is_other_text(claim: Claim, reading: Reading) -> bool:
    """Whether a text may be several values, or none."""
    slot, (kind, tokens, values), _ = claim
    first, last, before = tokens[0], tokens[-1], tokens[0].before
    is_sentence = before.plain in ".!?" and last.after.plain in ".!?"
    is_aside = kind != "name" and first.turn != "answer" and first.clause not in reading.central
    is_remark = is_aside and (is_sentence or before.is_in("before_opinions"))  # "Sounds tasty. Add it to my list"
    holds_name = first.after.plain in ("'m", "am") and last.case == "capital" and len(tokens) < 5  # "I'm Ada"
    holds_name |= slot.kind == "person" and last.plain.endswith("'s")  # "and $15 to Noah's"
    # "Pride and Prejudice" may be one title or two, and "3 onions and honey" has a number for one item only.
    is_title = first.case != "lower" and last.case == "capital" and slot.kind in ("name", "free_text")
    is_joined = len(values) > 1 or any("joins" in token.before.tags for token in tokens[1:])
    return is_remark or holds_name or (is_joined and ((is_title and len(values) < 3) or before.is_value))


def is_misread(claim: Claim, reading: Reading) -> bool:
    slot, (kind, tokens, values), _ = claim
    lists = sum(len(found) > 1 for found in reading.values.values())
    is_shared = reading.tool.writes and any(token.plain == "between" for token in reading.left)
    if len(values) > 1 and not slot.is_list and (lists > 1 or slot.is_positional or is_shared):
        return True  # which values go with which?
    if slot.kind == "person" and "target" in slot.named and tokens[0].before.plain == "from":
        return True  # money from Ada does not go to her
    beside = (tokens[0].before, tokens[-1].after)
    if kind == "code" and any(it.case == "upper" and it in reading.unknown for it in beside):
        return True  # "KMX 908T" is one number plate
    if tokens[-1].kind == "time":  # "Dinner at 10:30", "7am EST"
        is_late = tokens[-1].value < "13" and any("late_hours" in token.tags for token in reading.left)
        return is_late or (tokens[-1].after.case in ("upper", "zone") and tokens[-1].after in reading.left)
    if kind not in TEXTS or (kind == "said" and tokens[0].turn != "answer"):
        return slot.kind == "number" and is_other_number(claim, reading)
    item = tokens[-1].after.after  # "music", in "art, music and maths"
    opens_list = item in reading.unknown and item.before.is_in("joins") and item.after.is_in("joins")
    rules = (is_cut, is_other_thing, is_other_text) if reading.tool.writes else ()
    return any(rule(claim, reading) for rule in rules) or opens_list or tokens[0].is_in("negations", "hedges")
