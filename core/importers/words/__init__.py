"""The words that files use, from one TOML table for each language. `en.toml` explains them."""

import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path


def tidy(text: str) -> str:
    """The text in lower case, with typographic signs and spaces made plain."""
    plain = unicodedata.normalize("NFKC", text.replace("˚", "°")).replace("−", "-")
    return " ".join(plain.lower().split()).removeprefix("'")


def unaccented(text: str) -> str:
    """The tidied text without its accents."""
    decomposed = unicodedata.normalize("NFD", tidy(text).replace("ß", "ss"))
    return re.sub("[\u0300-\u036f]", "", decomposed)


def word_key(text: str) -> str:
    """What all spellings of a word share: "Sehr stark" and "sehr_stark", "Größe" and "Groesse"."""
    joined = re.sub(r"[ _'’]|(?<=[a-z])-|[.,]0$|(?<=.)\.$", "", unaccented(text))
    return re.sub("(?<=[aou])e", "", joined)


@cache
def words_for(section: str, name: str) -> frozenset[str]:
    """The keys of the words that any language lists under this name."""
    listed = (language.get(section, {}).get(name, "") for language in _languages())
    return frozenset(word_key(word) for text in listed for word in text.split())


def pattern_for(section: str, name: str) -> str:
    """A regular expression for the keys of those words, the longest first."""
    words = sorted(words_for(section, name), key=lambda word: (-len(word), word))
    return "|".join(map(re.escape, words)) or "(?!)"


@cache
def _languages() -> list[dict[str, dict[str, str]]]:
    paths = sorted(Path(__file__).parent.glob("*.toml"))
    return [tomllib.loads(path.read_text("utf-8")) for path in paths]
