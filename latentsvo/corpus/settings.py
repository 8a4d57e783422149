"""How the input of `count`, `triples`, `train` and `run` is read."""

from dataclasses import dataclass, fields
from typing import Any, Self

from latentsvo._base.languages import language_of
from latentsvo._base.settings import setting


@dataclass(frozen=True)
class ReadSettings:
    """What a file does not say of itself."""

    language: str | None = setting(None, "The corpus's language, as en or de. None: the spaCy model's, or English.")
    spacy_model: str | None = setting(None, "The spaCy model, or its folder, for raw text. None: en_core_web_sm.")
    text_column: str | None = setting(None, "The field that holds the text, in a CSV or JSON Lines corpus.")
    columns: str | None = setting(None, "The columns of a table or a parsed corpus, as subject=agent or id,form,...")

    def __post_init__(self) -> None:
        language_of(self.language)

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Self:
        """Those that are among other keywords, from which they are removed."""
        return cls(**{each.name: options.pop(each.name) for each in fields(cls) if each.name in options})
