"""A question read as a call to one tool. Every word gives an argument, or is left over."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .clues import question_facts, role, tool_facts, value_clues
from .tokens import Token
from .tools import Slot, Tool
from .values import NAMING, Roles, Span, offers, texts
from .words import Clues, weigh

BEAM = 3  # ways to share out the words that are kept at each step
MISSING = -2  # what it costs to leave a required argument empty
ORDERED = 7  # what an action gains if it is ordered
CLEAR = 3  # values that fit their arguments better by less than this may be the wrong way round
TOPICS = (*NAMING, "does", "use")  # roles of words
STRANGE = ("new", "distant", "related", "close", "rival", "limit")


class Claim(NamedTuple):
    slot: Slot
    span: Span
    score: float


class Match(NamedTuple):
    tool: Tool
    roles: Roles
    clues: Clues
    score: float

    @property
    def topics(self) -> Roles:
        return {token: role for token, role in self.roles.items() if role in TOPICS}


def is_ordered(tool: Tool, tokens: list[Token], roles: Roles) -> bool:
    """Whether the question orders the tool's own verb and names its thing: "Cancel the order"."""
    orders = [token for token in roles if token.place == "order"]
    has_verb = any(roles[token] == "verb" for token in orders)
    has_verb |= tool.is_light and any(f"{token.plain}er" in tool.words for token in orders)  # "Remind me": a reminder
    has_thing = "name" in roles.values() or "like name" in roles.values()
    return has_verb and has_thing and tool.opposites.isdisjoint(token.plain for token in tokens)


def ranked(tokens: list[Token], spans: list[Span], tools: Sequence[Tool]) -> list[Match]:
    """Step 1: how well a question fits each tool, before any argument is filled."""
    kinds = [span.kind for span in spans] + ["name"] * any(token.case == "capital" for token in tokens)
    facts, matches = question_facts(tokens), []
    for tool in tools:
        roles = {token: role(token.word, tool) for token in tokens if token.senses}
        clues = ["action" if tool.writes else "look-up", f"{tool.words[0]}_"], facts + tool_facts(roles, kinds, tool)
        bonus = ORDERED if tool.writes and is_ordered(tool, tokens, roles) else 0
        matches.append(Match(tool, roles, clues, weigh(clues) + bonus))
    return sorted(matches, key=lambda match: -match.score)


def share_out(offered: dict[Slot, list[Claim]]) -> list[tuple[float, list[Claim], set[Token]]]:
    """The best ways to give each argument words of its own: their score, their claims, and the words that they take."""
    ways: list[tuple[float, list[Claim], set[Token]]] = [(0, [], set())]
    for slot, claims in offered.items():
        longer = [(score + MISSING * slot.required, chosen, taken) for score, chosen, taken in ways]
        for score, chosen, taken in ways:
            free = [claim for claim in claims if claim.score > 2 * MISSING and taken.isdisjoint(claim.span.tokens)]
            longer += [(score + claim.score, [*chosen, claim], taken.union(claim.span.tokens)) for claim in free]
        ways = sorted(longer, key=lambda way: -way[0])[:BEAM]
    return ways


class Reading:
    """Step 2: which words give which argument. `doubts` says what stands in the way, by the keys of phrases.toml."""

    def __init__(self, tokens: list[Token], spans: list[Span], match: Match, *others: Match) -> None:
        self.match, self.tokens, self.tool, self.matches = match, tokens, match.tool, [*match.topics]
        self.lead = match.score - max([other.score for other in others], default=match.score - 9)
        rivals = {sense for other in others for sense in other.tool.named}
        self.roles = dict.fromkeys(self.tokens, "none") | match.roles
        self.roles |= {it: "rival" for it, role in match.roles.items() if role in STRANGE[:-1] and it.senses & rivals}
        self.shapes = {token: f"{role} {token.group} {token.case}" for token, role in self.roles.items()}
        # The thing in a name may stand for its verb: "Email Ada", for send_email.
        nouns = [it for it in self.matches if it.is_order and "action_verbs" in it.tags and it.senses & self.tool.named]
        verbs = [it for it in self.matches if self.roles[it] in ("verb", "synonym")] + nouns * self.tool.is_light
        self.verbs = [verb for verb in verbs if verb.turn != "past"]
        self.orders = [verb for verb in self.verbs if verb.is_order]
        self.central = {token.clause for token in self.matches or self.tokens}  # the clauses that are about the tool

        spans = [*spans, *texts(tokens, self.roles)] if "name" in self.tool.takes else spans
        self.offered = {slot: self.claims_on(spans, slot) for slot in self.tool.slots}
        (score, self.claims, taken), *ways = share_out(self.offered)
        self.values = {claim.slot: claim.span.values for claim in self.claims}
        ways = [way for way in ways if self.values != {claim.slot: claim.span.values for claim in way[1]}]
        self.margin = score - ways[0][0] if ways else 9
        self.may_be_swapped = len(self.claims) > 1 and any(it == taken and score - less < CLEAR for less, _, it in ways)
        self.unused = [slot for slot in self.tool.slots if not slot.required and slot not in self.values]
        self.missing = [slot for slot in self.tool.slots if slot.required and slot not in self.values]
        if self.tool.replaces:  # in "Change it from 18 to 15", 18 is accounted for
            old = [token for token in tokens if token.before.plain == "from" and token.after.plain == "to"]
            taken |= {token for token in old if token.after.after in taken}
        self.left = [token for token in self.tokens if token not in taken and token.turn != "past"]
        harmless = ["general", "unit"] if self.tool.writes else ["general", "unit", "reading_verbs"]
        self.unknown = [it for it in self.left if self.roles[it] in STRANGE and it.tags.isdisjoint(harmless)]
        self.doubts: dict[str, list[str]] = {}

    def claims_on(self, spans: list[Span], slot: Slot) -> list[Claim]:
        found = offers(spans, self.tokens, self.roles, slot, self.tool)
        return [Claim(slot, span, weigh(value_clues(span, found, slot, self.shapes, self.tool))) for span in found]

    @property
    def is_sure(self) -> bool:
        return not self.doubts and not self.missing

    def calls(self, extra: dict[Slot, list[Any]]) -> list[dict[Slot, Any]]:
        """Several values for an argument that is not an array make several calls. `extra` is not from the question."""
        values = self.values | extra
        count = max([len(found) for slot, found in values.items() if not slot.is_list], default=1)
        filled = [(slot, values[slot]) for slot in self.tool.slots if slot in values]
        return [{slot: it if slot.is_list else it[call % len(it)] for slot, it in filled} for call in range(count)]
