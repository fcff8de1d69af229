"""Builds the clarifying questions for an unclear task from templates."""

import re
from collections.abc import Mapping, Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.task import vocabulary as words
from foreknow.domain.task.grounding import GroundedName, Grounding
from foreknow.domain.task.names import PATH, ParsedTask

_MOST_FILES = 3
_RESHAPING = frozenset({"refactor", "rewrite", "restructure", "rework", "redesign", "reorganize", "reorganise"})


class ClarityGap(NamedTuple):
    """Something that a task leaves open, and the question to ask about it."""

    key: str  # target_scope, success_criteria, inputs_outputs or constraints
    description: str
    question: str


class QuestionBuilder:
    """Fills in the question templates of the settings."""

    def __init__(self, templates: Mapping[str, str]) -> None:
        self._templates = templates

    def about_absent(self, name: GroundedName) -> ClarityGap:
        """Asks about a name that is not in the repository."""
        fact = f"`{name.mention.text}` is not {'a file of' if name.mention.kind == PATH else 'in'} this repository"
        if name.near:
            return self._gap(
                "target_scope", fact, "misspelt", near=_join_with([f"`{near}`" for near in name.near], "or")
            )
        return self._gap("target_scope", fact, "absent")

    def about_unknown_phrase(self, phrase: str) -> ClarityGap:
        """Asks about a phrase that occurs in no file."""
        return self._gap("target_scope", f'Nothing in this repository speaks of "{phrase}"', "unfound")

    def about_ambiguous(self, name: GroundedName) -> ClarityGap:
        """Asks which of the files that define a name is meant."""
        more = len(name.rival_files) - _MOST_FILES
        files = [*name.rival_files[:_MOST_FILES], *[f"{more} more"] * (more > 0)]
        fact = f"`{name.mention.text}` is in {'both ' * (len(files) == 2)}{_join_with(files, 'and')}"
        return self._gap("target_scope", fact, "tie")

    def about_outcome(self, parsed: ParsedTask, grounding: Grounding, vague: Sequence[str]) -> ClarityGap:
        """Asks what the result should be."""
        subject = next((f"`{name.mention.text}`" for name in grounding.names if name.places), "it")
        if not _RESHAPING.isdisjoint(vague):
            return self._gap("constraints", "nothing says what to gain or what to keep", "reshape", subject=subject)
        if vague:
            return self._gap("success_criteria", "nothing says what done means", "vague", word=vague[-1])
        if not words.CREATING.isdisjoint(parsed.words[:2]):
            return self._gap("inputs_outputs", "nothing says what the addition does", "addition")
        return self._gap("inputs_outputs", "nothing says what is wrong or what is wanted", "outcome", subject=subject)

    def about_place(self, likely_files: Sequence[str]) -> ClarityGap:
        """Asks where the change belongs, and offers the likeliest files."""
        files = ", ".join(likely_files[:_MOST_FILES])
        return self._gap(
            "target_scope", "it names no file or definition", "place" if files else "anywhere", files=files
        )

    def _gap(self, key: str, fact: str, template: str, **fields: str) -> ClarityGap:
        # In one pass, so that braces in a file's name stay as they are.
        fields["fact"] = fact
        return ClarityGap(key, fact, re.sub(r"\{(\w+)\}", lambda field: fields[field[1]], self._templates[template]))


def _join_with(items: Sequence[str], conjunction: str) -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else items[0]
