"""The facts that speak for or against a tool or a value. After a change here, fit the weights again."""

from .tokens import Token, Word
from .tools import Slot, Tool
from .values import TEXTS, Roles, Span, joins_sizes, unit_of
from .words import UNITS, Clues, index, nearness, senses


def role(word: Word, tool: Tool) -> str:
    """What a word has to do with a tool."""
    if tool.ranks.keys().isdisjoint(word.senses):
        return nearness(word.vector, tool.vectors)
    return min([tool.ranks[sense] for sense in word.senses if sense in tool.ranks])[1]


def relation(word: Word, slot: Slot, tool: Tool) -> str:
    """How a word in or beside a value speaks for an argument."""
    if word.senses & slot.named or word.plain == slot.name.lower():
        return "names"
    if index("points_to").get(word.plain, word.senses) & {slot.kind, *slot.named}:
        return "points to"
    if word.senses & slot.described or word.senses & tool.arguments:
        return "describes" if word.senses & slot.described else "names another"
    return nearness(word.vector, slot.vectors) if word.senses else word.kind


def question_facts(tokens: list[Token]) -> list[str]:
    first = next(token for token in tokens if token.turn == tokens[-1].turn)
    facts = [f"opens with {first.name}", f"opens with {first.name} {first.after.name}", f"ends with {tokens[-1].name}"]
    return facts + [token.name for token in tokens if token.senses]


def tool_facts(roles: Roles, kinds: list[str], tool: Tool) -> list[str]:
    """`kinds` has the kind of each value in the question."""
    facts = [f"{role} as {token.place}" for token, role in roles.items()]
    facts += [f"{role} after {token.before.group}" for token, role in roles.items()]
    facts += [f"{slot.need} {slot.label} is absent {slot.takes.isdisjoint(kinds)}" for slot in tool.slots]
    return facts + [f"takes {kind} {kind in tool.takes}" for kind in kinds]


def value_clues(span: Span, rivals: list[Span], slot: Slot, shapes: Roles, tool: Tool) -> Clues:
    """`rivals` has all that the argument could take. A token's shape is its role, its group and its case."""
    first, last = span.tokens[0], span.tokens[-1]
    before, after = first.before, last.after
    alike = [other for other in rivals if other.kind == span.kind and len(other.values) == 1]
    kin = [other for other in tool.slots if other.kind == slot.kind]
    facts = [f"{slot.need} {span.kind}", f"{slot.need} in {first.turn} turn"]
    facts.append(f"{len(span.values)} of {min(len(alike), 4)} for {min(len(kin), 4)}, array {slot.is_list}")
    facts += (f"starts with {first.name}", f"starts with {shapes[first]}")
    for side, near, far in (("after", before, before.before), ("before", after, after.after)):
        facts += (f"{side} {near.name}", f"{side} {near.name} {far.name}", f"{side} {shapes.get(near)}")
        facts.append(f"{side} what {relation(near.word, slot, tool)}")
        facts.append(f"{side} {near.group} and what {relation(far.word, slot, tool)}")
    is_listed = slot.is_positional or joins_sizes(before, tool) or joins_sizes(after, tool)
    if span in alike and len(kin) > 1 and (is_listed or slot.kind in ("date", "time")):
        ordered = alike if is_listed else sorted(alike, key=lambda other: other.values)  # a stay ends later
        facts.append(f"in order {ordered.index(span) == kin.index(slot)}")
    if span.kind in TEXTS:
        facts += [f"{min(len(span.tokens), 6)} words", f"ends with {last.name}", f"ends with {shapes[last]}"]
        facts.append(f"ends with what {relation(last.word, slot, tool)} {last.case}")
        facts += [f"{place} is sort {it.sort} {it.case}" for place, it in enumerate((before, first, last, after))]
        facts += {f"holds {shapes[token]}" for token in span.tokens[1:-1] if span.kind != "said"}
    elif slot.kind == "number":
        measure, _ = unit = UNITS.get(unit_of(first).plain, ("nothing", 1))
        measure = "money" if measure.isupper() else "duration" if measure == "months" else measure
        fits = "exactly" if slot.unit == unit else not senses(measure).isdisjoint(slot.named | slot.described)
        facts.append(f"of {measure} fits {fits}, has a unit {bool(slot.unit)}")
    return [*slot.subjects, "any text" if span.kind in TEXTS else "any value"], facts
