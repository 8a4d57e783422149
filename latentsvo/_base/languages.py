"""All that depends on the language, in one table. Each rule fires only on the words that its language lists."""

from dataclasses import dataclass
from functools import partial

from latentsvo._base.errors import InputError
from latentsvo._base.words import fold


@dataclass(frozen=True)
class Language:
    """Words are lemmas, with spaces between them. A language that is not in the table has none."""

    code: str = ""
    agents: str = ""
    """What marks the agent of a passive: a preposition, or a case as in ``[ins]``."""
    passives: str = ""
    """The auxiliaries of a passive, in the forms that people type."""
    reflexives: str = ""
    """Pronouns that belong to the verb, and are not its object. The feature ``Reflex=Yes`` says so too."""
    relatives: str = ""
    adverbial_nouns: str = ""
    """Nouns that a relative clause is about, without their being its subject or object: *the day we met*."""
    promises: str = ""
    """Verbs whose subject, and not their object, does what follows."""
    gap_openers: str = ""
    """The pronouns that can open a relative clause that lacks its object: *the book I read*."""
    particles: str = ""
    infinitives: str = ""
    conjunctions: str = ""
    """The words for *and*, *or* and *but*, in that order."""
    is_prefixing: bool = False
    """Whether a particle is written in front of its verb: *schafft ab* is *abschaffen*."""
    is_head_first: bool = False
    """Whether a noun stands before its adjectives: *equipo nacional*."""
    has_dotless_i: bool = False

    @property
    def is_english(self) -> bool:
        """English has lists of words too: see `english`."""
        return self.code == "en"

    def fold(self, word: str) -> str:
        return fold(word.replace("I", "ı") if self.has_dotless_i else word)


ENGLISH = Language(
    "en",
    agents="by",
    passives="am is are was were be been being get gets got gotten getting",
    relatives="that which who whom whose where when why",
    adverbial_nouns="way time day night week month year moment reason place",
    promises="promise",
    gap_openers="i you he she it we they thou ye one this that these those all each both some any many most none other "
    "another either neither anyone anybody anything everyone everybody everything someone somebody something nobody "
    "nothing me him her us them mine yours ours",
    particles="about across along apart around aside away back down forth forward in off on out over round through "
    "together up",
    infinitives="to",
    conjunctions="and or but",
)
_romance = partial(Language, is_head_first=True)
_OTHERS = (
    Language("de", "von", "wird werden wurde wurden worden", "sich", conjunctions="und oder aber", is_prefixing=True),
    Language("nl", "door", "wordt worden werd werden", "zich", conjunctions="en of maar", is_prefixing=True),
    Language("sv", "av", reflexives="sig", relatives="som", conjunctions="och eller men"),
    _romance("fr", "par", "est sont été était", "se soi", "qui que dont où", conjunctions="et ou mais"),
    _romance("es", "por", "es son fue fueron sido", "se", "que quien cual", conjunctions="y o pero"),
    _romance("pt", "por", "é são foi foram sido", "se", "que quem qual", conjunctions="e ou mas"),
    _romance("it", "da", "è sono fu stato stata", "si", "che cui quale", conjunctions="e o ma"),
    Language("ru", "[ins]", reflexives="себя", relatives="который", conjunctions="и или но"),
    Language("fi", relatives="joka", conjunctions="ja tai mutta"),
    Language("tr", "tarafından", conjunctions="ve veya ama", has_dotless_i=True),
    Language("zh", "被 由", adverbial_nouns="时候 時候 时 時 地方 方式 方法 原因 机会 機會", conjunctions="和 或 但"),
)
LANGUAGES = {language.code: language for language in (ENGLISH, *_OTHERS)}


def language_of(code: str | None) -> Language:
    """The rules for an ISO 639 code such as ``de`` or ``pt-BR``. With no code, those of English."""
    if code is None:
        return ENGLISH
    short = fold(code).replace("_", "-").partition("-")[0]
    if not (short.isascii() and short.isalpha() and len(short) == 2):
        raise InputError(f"Expected the two letters of a language, as in {', '.join(LANGUAGES)}, found {code!r}.")
    return LANGUAGES.get(short, Language(short))
