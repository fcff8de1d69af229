"""Reads the kind of edit that a task asks for: what it renames, removes or adds, and whether it is a fix."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.task import vocabulary as words
from foreknow.domain.task.names import LITERAL, PATH, PAUSE, STOP, SYMBOL, WORD, ParsedTask, TaskToken
from foreknow.domain.task.phrasing import plain_request

RENAME, REMOVE, MOVE, REPLACE = "renames", "removes", "moves", "replaces"  # as in "which the task renames"
REQUIRED, OPTIONAL, UNSAID = "required", "optional", "unsaid"  # whether callers must follow a new signature

_ACTIONS = {"rename": RENAME, "move": MOVE, "replace": REPLACE} | dict.fromkeys(("remove", "delete", "drop"), REMOVE)
_PASSIVES = {"renamed": RENAME, "moved": MOVE, "removed": REMOVE, "deleted": REMOVE, "dropped": REMOVE}
_REWORDING = frozenset({"change", "update", "reword"})
_BEFORE_A_VERB = words.POLITE | {"and", "should", "must", "let's", "lets", "you", "we", "be"}
_WISHES = ("want to", "need to", "like to", "have to", "time to", "you to")
_ARROWS = ("->", "=>")
_LEADING_UP = {"support for", "name of", "uses of", "usages of", "references to", "mentions of", "traces of"}
_LIKENING = {"like", "alongside", "beside", "besides", "next to", "similar to", "same as", "as for", "based on"}
_THOROUGH = frozenset({"everywhere", "entirely", "completely", "altogether", "too", "please", "now"})
_OF_THE_PRODUCT = words.SHARED_KEYS | words.CASES - {"action"}
_LONGEST_REQUEST = 60  # words; of a longer text only the first sentence is read


class VanishingName(NamedTuple):
    """A name, a path or a text that will be gone from where it is."""

    text: str
    kind: str  # of its token
    action: str
    nouns: frozenset[str]  # what the task calls it, such as "setting"
    scope: Sequence[str]  # the names, paths or words of the place that the task confines the edit to


class Addition(NamedTuple):
    """What a task adds."""

    name: str  # empty if it is only described
    words: Sequence[str]  # that describe it, as in "a Telegram notifier"
    into: Sequence[str]  # the words for what it is added to
    like: str  # an existing thing of its kind, if the task gives one

    @property
    def is_field(self) -> bool:
        """False where "field" only says which, as in "a field type" and "a snake case field naming policy"."""
        at = next((index for index, word in enumerate(self.words) if word in words.FIELDS), None)
        return at is not None and (at == len(self.words) - 1 or (at < 3 and self.words[-1] not in ("type", "kind")))


def vanishing_names(parsed: ParsedTask) -> list[VanishingName]:
    """Returns what a task renames, removes, moves or replaces. In "remove the `log` call", `log` stays."""
    found = []
    for verb, before, after in _clauses(parsed):
        phrase, rest = _object_of(after)
        action = _ACTIONS.get(verb) or _PASSIVES.get(verb, "")
        if verb in _REWORDING:
            is_new_name = "name of" in _text(after[:3]) and any(token.kind == SYMBOL for token in phrase)
            is_new_text = [token.kind for token in after].count(LITERAL) == 2 and _text(rest[:1]) == "to"
            action = RENAME if is_new_name else REPLACE if is_new_text else ""
            phrase = [token for token in phrase if token.kind != WORD and (is_new_name or token.kind == LITERAL)]
        elif verb in _PASSIVES or _text(phrase) == "it":
            phrase = [token for token in before if token.kind in (SYMBOL, PATH)][:1]
        if action == REMOVE and _stays_elsewhere(set(_text(phrase).split())):
            continue
        nouns = frozenset(_text(phrase).split()) & (words.NAMED_THINGS | words.FEATURES)
        scope = [token.text for token in _after_any(rest, words.PLACES | {"from"}) if _is_a_place(token)]
        # In "rename a_b to c_d and e_f to g_h", each name before a "to" is renamed.
        further = [token for token, after_it in pairwise(rest) if token.kind == SYMBOL and after_it.text == "to"]
        is_a_list = action == RENAME and _text(rest[:1]) == "to"
        if is_a_list and [token.kind for token in phrase[-2:]] == [SYMBOL, WORD] and _text(phrase[-1:])[-1] != "s":
            phrase = phrase[:-1]  # whatever it is called, as in "the health_uri subdirective"
        if action == REMOVE and (brand := _brand_of_a_plug_in(phrase)):
            phrase, nouns = [brand], frozenset({"feature"})
        for token in [*_heads(phrase), *further * is_a_list] if action else ():
            found.append(VanishingName(token.text, token.kind, action, nouns, scope))
    return list({name.text: name for name in found}.values())


def addition(parsed: ParsedTask) -> Addition | None:
    """Returns the first thing that a task adds to the product; None if it adds nothing, or only tests or prose."""
    for verb, _, after in _clauses(parsed):
        phrase, rest = _object_of(after)
        described = [token.text.lower() for token in phrase if token.kind == WORD]
        if verb in words.CREATING | {"support", "give"} and not _is_prose_or_test(described):
            named = [*phrase, *_after_any(after, {"called", "named"})[:1]]
            name = next((token.text for token in named if token.kind in (SYMBOL, LITERAL)), "")
            details = (token for token in _after_any(parsed.tokens, _LIKENING) if not _is_filler(token))
            home = _object_of(rest[1:])[0] if _text(rest[:1]) == "to" else []
            return Addition(name, described, _text(home).split(), next((token.text for token in details), ""))
    return None


def signature_change(parsed: ParsedTask) -> str:
    """Returns REQUIRED, OPTIONAL or UNSAID if a short task changes parameters or a return type, else ""."""
    said = set(parsed.words)
    verbs = {verb for verb, _, _ in _clauses(parsed)}
    changes_type = "return type" in " ".join(parsed.words) or ("make" in verbs and "async" in said)
    changes_parameters = not said.isdisjoint(words.PARAMETERS) and not verbs.isdisjoint(words.RESIGNING)
    if len(parsed.words) > _LONGEST_REQUEST or not (changes_type or changes_parameters) or is_harmless(parsed):
        return ""
    if not said.isdisjoint(("optional", "default", "defaults", "defaulting")):
        return OPTIONAL
    is_required = not said.isdisjoint(("required", "mandatory", "require", "signature", "swap", "reorder"))
    return REQUIRED if is_required or changes_type else UNSAID


def is_fix(parsed: ParsedTask) -> bool:
    """Whether a task mends the product's behaviour: it says so, or it describes a fault."""
    return not is_harmless(parsed) and (not words.FAULTS.isdisjoint(parsed.words) or parsed.has_paste)


def is_harmless(parsed: ParsedTask) -> bool:
    """Whether a task only changes tests, comments or prose, going by its first words."""
    said = parsed.words
    # The words that say what to change end at any that say how, or that add another request.
    ends = (index for index, word in enumerate(said) if word in words.MEANS or word in ("and", "then", "update"))
    subject = said[: min(next((index for index in ends if index), len(said)), 5)]
    return _is_prose_or_test(subject) and words.BREAKING.isdisjoint(said[:1])


def _is_prose_or_test(phrase: Sequence[str]) -> bool:
    """False for "a notes field" and "a test mode", where the word only says which."""
    pairs = zip(phrase, [*phrase[1:], ""], strict=False)
    return any(word in words.NOT_THE_PRODUCT and following not in _OF_THE_PRODUCT for word, following in pairs)


def _clauses(parsed: ParsedTask) -> Iterator[tuple[str, Sequence[TaskToken], list[TaskToken]]]:
    """Yields each word that stands where a request's verb does, the tokens before it, and the rest of its sentence."""
    tokens = parsed.tokens
    if len(parsed.words) > _LONGEST_REQUEST:
        tokens = list(takewhile(lambda token: token.text not in ("\n", "."), tokens))
    tokens = plain_request(tokens)
    for index, token in enumerate(tokens):
        before = tokens[index - 1] if index else TaskToken(STOP, "")
        verb = token.text.lower()
        is_placed = before.kind in (STOP, PAUSE) or before.text.lower() in _BEFORE_A_VERB
        is_placed = is_placed or _text(tokens[max(0, index - 2) : index]) in _WISHES
        if token.kind == WORD and is_placed and (verb in _PASSIVES) == (before.text == "be"):
            yield verb, tokens[:index], list(takewhile(lambda later: later.kind != STOP, tokens[index + 1 :]))


def _object_of(after: list[TaskToken]) -> tuple[list[TaskToken], list[TaskToken]]:
    """Splits the tokens after a verb where its object ends."""
    for index, token in enumerate(after):
        word = token.text.lower()
        if _text(after[index : index + 2]) in _LEADING_UP:
            phrase, rest = _object_of(after[index + 2 :])
            return [*[token] * (word == "support"), *phrase], rest
        is_next_verb = word in ("and", ",") and _text(after[index + 1 : index + 2]) in words.VERBS
        if word in _ARROWS or (token.kind in (WORD, PAUSE) and (word in words.ENDS_AN_OBJECT or is_next_verb)):
            return after[:index], after[index:]
    return after, []


def _heads(phrase: Sequence[TaskToken]) -> list[TaskToken]:
    """Returns the names that a phrase is about. A plain word counts if it is alone: "the Pushover integration"."""
    telling = [token for token in phrase if not _is_filler(token)]
    coded = [token for token in telling if token.kind != WORD or token.text.isupper()]
    if named := [token for token in coded if len(token.text) > 2 and not token.text[0].isdecimal()]:
        return named if all(token in coded for token in telling[telling.index(named[0]) :]) and coded == named else []
    is_plural = (
        _text(phrase[-1:]).endswith("s") and phrase[-1:] != telling and _text(phrase[-1:]) not in ("class", "status")
    )
    return (
        telling
        if len(telling) == 1 and not is_plural and telling[0].kind == WORD and telling[0].text not in words.BROAD
        else []
    )


def _stays_elsewhere(said: set[str]) -> bool:
    """Whether a name's uses are right as they are: it is a duplicate, or a library that one package does not need."""
    is_needless = "unused" in said and not said.isdisjoint(("dependency", "library", "gem", "crate"))
    return is_needless or not said.isdisjoint(("duplicate", "duplicated"))


def _brand_of_a_plug_in(phrase: Sequence[TaskToken]) -> TaskToken | None:
    """Returns the proper name in "the Postmark bounce webhook"."""
    telling = [token for token in phrase if token.text.lower() not in words.DESCRIPTORS]
    if not 2 <= len(telling) <= 3 or _text(telling[-1:]) not in words.PLUG_INS | words.FEATURES:
        return None
    brand, *others = telling
    is_proper = brand.text.isalpha() and brand.text[0].isupper() and brand.text.lower() not in words.NAMED_THINGS
    return brand if is_proper and all(token.kind == WORD and token.text.islower() for token in others) else None


def _is_a_place(token: TaskToken) -> bool:
    """False for the words of "in all files" and "from the codebase"."""
    return not _is_filler(token) and token.text.lower() not in words.BROAD


def _is_filler(token: TaskToken) -> bool:
    lists = (words.GRAMMAR, words.DESCRIPTORS, words.NAMED_THINGS, words.FEATURES, _THOROUGH)
    forms = (token.text.lower(), token.text.lower().removesuffix("s"))
    return token.kind in (PAUSE, STOP) or (token.kind == WORD and not all(known.isdisjoint(forms) for known in lists))


def _after_any(tokens: Sequence[TaskToken], marks: frozenset[str] | set[str]) -> Sequence[TaskToken]:
    """Returns the tokens after the first of the marks, which have one word or two."""
    for index in range(len(tokens)):
        for length in (1, 2):
            if _text(tokens[index : index + length]) in marks and _text(tokens[max(0, index - 1) : index]) not in (
                "i'd",
                "would",
            ):
                return tokens[index + length :]
    return []


def _text(tokens: Sequence[TaskToken]) -> str:
    return " ".join(token.text.lower() for token in tokens)
