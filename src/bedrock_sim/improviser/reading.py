"""A question read as a call to one tool. Every word gives an argument, or is left over."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .clues import role, tool_clues, value_clues
from .tokens import Token
from .tools import Slot, Tool
from .values import TEXTS, Span, offers, texts
from .words import weigh

BEAM = 3  # ways to share out the words that are kept at each step
MISSING = -2  # what it costs to leave a required argument empty
USED = 1.5  # what it gains to use a number, a date or an option, which should not be left over
ORDERED = 7  # what a tool gains if the question orders its verb and names its thing
VERBS = ("verb", "synonym")  # roles of words
TOPICS = (*VERBS, "name", "like name", "does", "use")
STRANGE = ("new", "distant", "related", "close", "rival", "limit")


class Claim(NamedTuple):
    slot: Slot
    span: Span
    score: float


class Match:
    """Step 1: how well a question fits a tool, before any argument is filled."""

    def __init__(self, tokens: list[Token], kinds: list[str], tool: Tool) -> None:
        self.tool = tool
        self.roles = roles = {token: role(token.word, tool) for token in tokens if token.senses}
        self.clues = tool_clues(tokens, roles, kinds, tool)
        self.score, self.topics = weigh(self.clues), {token: role for token, role in roles.items() if role in TOPICS}
        is_named = tool.writes and ("name" in roles.values() or "like name" in roles.values())
        self.is_ordered = is_named and any(roles[token] == "verb" and token.place == "order" for token in roles)


def ranked(tokens: list[Token], spans: list[Span], tools: Sequence[Tool]) -> list[Match]:
    kinds = [span.kind for span in spans] + ["name"] * any(token.case == "capital" for token in tokens)
    matches = [Match(tokens, kinds, tool) for tool in tools]
    return sorted(matches, key=lambda match: -match.score - ORDERED * match.is_ordered)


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
        verbs = [token for token in self.matches if self.roles[token] in VERBS] + nouns * self.tool.is_light
        self.verbs = [verb for verb in verbs if verb.turn != "past"]
        self.orders = [verb for verb in self.verbs if verb.is_order]
        self.central = {token.clause for token in self.matches or self.tokens}  # the clauses that are about the tool

        spans = [*spans, *texts(tokens, self.roles)] if "name" in self.tool.takes else spans
        self.offered = {slot: self.claims_on(spans, slot) for slot in self.tool.slots}
        (score, self.claims, taken), *ways = share_out(self.offered)
        self.margin = score - ways[0][0] if ways else 9
        self.values = {claim.slot: claim.span.values for claim in self.claims}
        self.missing = [slot for slot in self.tool.slots if slot.required and slot not in self.values]
        self.left = [token for token in self.tokens if token not in taken and token.turn != "past"]
        harmless = ["general", "unit"] if self.tool.writes else ["general", "unit", "reading_verbs"]
        self.unknown = [it for it in self.left if self.roles[it] in STRANGE and it.tags.isdisjoint(harmless)]
        self.doubts: dict[str, list[str]] = {}

    def claims_on(self, spans: list[Span], slot: Slot) -> list[Claim]:
        claims, found = [], offers(spans, self.tokens, self.roles, slot, self.tool)
        for span in found:
            score = weigh(value_clues(span, found, slot, self.shapes, self.tool))
            firm = (it.is_value or "unit" in it.tags or self.roles[it] == "option" for it in span.tokens)
            claims.append(Claim(slot, span, score if span.kind in TEXTS else score + USED * sum(firm)))
        return claims

    @property
    def is_sure(self) -> bool:
        return not self.doubts and not self.missing

    def calls(self, extra: dict[Slot, list[Any]]) -> list[dict[Slot, Any]]:
        """Several values for an argument that is not an array make several calls. `extra` is not from the question."""
        values = self.values | extra
        count = max([len(found) for slot, found in values.items() if not slot.is_list], default=1)
        filled = [(slot, values[slot]) for slot in self.tool.slots if slot in values]
        return [{slot: it if slot.is_list else it[call % len(it)] for slot, it in filled} for call in range(count)]
