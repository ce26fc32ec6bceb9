"""The questions that a form asks when what was typed may be a slip."""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from prowess.model.errors import ProwessError

_PREFIX = "answer-"


class UnansweredError(ProwessError):
    """The form must be shown again, with its questions."""


@dataclass(frozen=True)
class FormQuestion:
    """`choices` gives each answer's label by its value. `link` leads to the match that the question is about."""

    field: str
    text: str
    choices: dict[str, str]
    link: str | None


def answer_field(subject: object) -> str:
    """The field that holds the answer. It depends on the subject, so an answer never carries over to an edit."""
    return _PREFIX + sha256(ascii(subject).encode()).hexdigest()[:12]


class Questions:
    """The answers that came with a form, and the questions that were asked while reading it."""

    def __init__(self, form: Mapping[str, Any]) -> None:
        self.answers = {name: str(value) for name, value in form.items() if name.startswith(_PREFIX)}
        self.asked: dict[str, FormQuestion] = {}

    def ask(self, subject: object, text: str, choices: dict[str, str], link: str | None = None) -> str | None:
        """The answer, if the form already holds one."""
        field = answer_field(subject)
        self.asked.setdefault(field, FormQuestion(field, text, choices, link))
        return self.answers.get(field) if self.answers.get(field) in choices else None

    def require_answers(self) -> None:
        if any(self.answers.get(field) not in question.choices for field, question in self.asked.items()):
            raise UnansweredError

    @property
    def kept(self) -> list[tuple[str, str]]:
        """The answers to questions that were not asked this time, which the form must carry on."""
        return [(field, answer) for field, answer in self.answers.items() if field not in self.asked]
