"""Which column of a table holds what, going by the usual English and German headings."""

import re
from collections.abc import Sequence

from core.importers import cells
from core.importers.cells import tidy
from core.importers.options import DATE_FIELDS, ColumnNames, Field, Options, UnknownColumns
from core.types import Source

_PERSON = "user|patient|patientin|participant|subject|woman|client|person|proband|probandin|teilnehmerin|nutzerin|benutzer"
_SITE = (
    "basal|body|core|skin|wrist|waking|morning|oral|vaginal|koerper|kern|haut|aufwach|morgen|mess"
)
_NOT_HERS = (
    "ambient|room|air|out|env|raum|aussen|luft|"
    "time|zeit|stempel|note|score|trend|unit|exclu|attempt|templ|count|sample|baseline"
)

# Matched against a heading's letters and digits, without its unit. Of two columns, the earlier pattern wins.
HEADINGS = {
    Field.USER: [
        "userid",
        f"({_PERSON})(en|innen|n)?(id|nr|no|number|nummer|code)?|pseudonym|pid|uid",
        "id",
    ],
    Field.TIMESTAMP: [
        "timestamp",
        "(local)?(date(and)?time|timestamp)(local)?|datum(und)?(uhr)?zeit|zeitstempel",
        "(mess)?zeitpunkt|ts|(measured|recorded|taken)at",
    ],
    Field.DATE: [
        "date|datum",
        "(measurement|reading|entry|calendar|record|log|mess)(date|datum)|dates|messtag",
        "day|tag",
    ],
    Field.TIME: [
        "time|uhrzeit",
        "zeit|(mess|aufwach|weck)(uhr)?zeit|time(ofday|taken)|(measurement|wake|waking|temp|temperature|bbt)time",
    ],
    Field.UTC_OFFSET: ["utcoffset"],
    Field.TEMPERATURE: [
        "temperature?",
        f"({_SITE})*(temp|temperature?s?)(value|wert|reading)?|bbt|cbt|btt|tcore",
        "(temp|temperature?)?(deviation|delta|abweichung)",
        f"messwert|celsius|fahrenheit|(?!.*({_NOT_HERS})).*temp.*",
    ],
    Field.UNIT: ["(temp|temperature?)?(units?|einheit)"],
    Field.SOURCE: ["source", "quelle"],
    Field.DISTURBED: [
        "disturbed",
        "disturbance|excluded?|discarded|gestoert|stoerung|ausklammern|ausgeklammert",
    ],
    Field.KIND: ["kind", "event|entry|ereignis|eintrag", "type|art|typ"],
    Field.MENSTRUATION: [
        "menstruation|menses|mens|(menstrual|period)?(bleeding|flow)|(regel|monats)?blutung(sstaerke)?",
        "period|periode|regel",
    ],
    Field.SPOTTING: ["spotting|(schmier|zwischen)blutung"],
    Field.INTERCOURSE: ["intercourse|hadsex|gv|(geschlechts)?verkehr", "sex"],
    Field.LH_TEST: ["lh(test|positive)|opk|(ovulations?|ovu)test"],
    Field.PREGNANCY_TEST: ["pregnancy(test|positive)|hpt|schwangerschaftstest|sst"],
    Field.ILLNESS: ["illness|ill|sick|krank|krankheit"],
    Field.AGE: ["(age|alter)(years|jahre)?"],
    Field.HEIGHT: ["(height|(koerper)?groesse)(cm)?"],
    Field.WEIGHT: ["(weight|(koerper)?gewicht)(kg)?"],
    Field.TIMEZONE: ["timezone|tz|zeitzone"],
}
SOURCE_IN_HEADING = {
    "deviation|delta|abweichung": Source.DEVIATION,
    "skin|wrist|haut": Source.SKIN,
    "basal|bbt|waking|aufwach": Source.BASAL,
    "core|kern|cbt": Source.CORE,
}
_UNIT = re.compile(
    r"(?:\bin )?(?:°|(?<![a-z])|(?<=temp))(?:deg(?:rees)?|grad|o)?[ _]?(c|f|celsius|fahrenheit)(?![a-z])"
)
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})


def candidates(heading: str) -> dict[Field, int]:
    """The fields that a heading could name, each with the rank of the pattern that it fits."""
    bare = _UNIT.sub("", re.sub(r"[(\[].*[)\]]", "", tidy(heading))) or tidy(heading)
    letters = re.sub(r"[^a-z0-9]|utc$", "", bare.translate(_UMLAUTS))
    return {
        field: rank
        for field, patterns in HEADINGS.items()
        for rank, pattern in reversed(list(enumerate(patterns)))
        if re.fullmatch(pattern, letters)
    }


def _chosen_names(header: Sequence[str], options: Options) -> ColumnNames:
    """What the person said of these headings, now or in a mapping that she saved."""
    headings = {tidy(heading) for heading in header} | {""}
    saved = [
        names
        for names in options.saved_columns
        if {tidy(name) for name in names.values()} <= headings
    ]
    given = {field: name for field, name in options.columns.items() if tidy(name) in headings}
    fullest = max(saved or [{}], key=len)
    return {**fullest, **given}


def find_columns(
    header: Sequence[str], rows: Sequence[Sequence[str]], options: Options
) -> dict[Field, int]:
    """The position of each field. `rows` are the first few, which tell a vague heading from a false friend."""
    names = _chosen_names(header, options)
    headings = [tidy(heading) for heading in header]
    result = {field: headings.index(tidy(name)) for field, name in names.items() if name}
    is_dated = any(candidates(heading).keys() & DATE_FIELDS for heading in header)
    ranks: dict[Field, list[tuple[int, int]]] = {}
    for position, heading in enumerate(header):
        values = [
            tidy(row[position]) for row in rows if position < len(row) and row[position].strip()
        ]
        for field, rank in candidates(heading).items():
            if (
                field not in names
                and position not in result.values()
                and _fits(field, headings[position], values, is_dated)
            ):
                ranks.setdefault(field, []).append((rank, position))
    return result | {field: _only(field, found, header) for field, found in ranks.items()}


def unit_in(heading: str) -> str | None:
    match = _UNIT.search(tidy(heading))
    return match[1] if match else None


def source_in(heading: str) -> Source | None:
    return next(
        (source for words, source in SOURCE_IN_HEADING.items() if re.search(words, tidy(heading))),
        None,
    )


def _fits(field: Field, heading: str, values: list[str], is_dated: bool) -> bool:
    if heading in ("day", "tag"):  # as often the day of the cycle or of the week
        return any(re.search(r"\d\D+\d", value) for value in values)
    if heading == "id" and is_dated:  # as often the number of the row
        return len(set(values)) < len(values)
    if heading in ("type", "art", "typ", "event", "entry", "source", "quelle"):
        meanings = cells.SOURCE if field == Field.SOURCE else cells.KIND
        return not values or any(cells.is_word(value, meanings) for value in values)
    if heading == "sex":
        return not {"f", "w", "female", "weiblich"} & set(values)
    if field in (Field.HEIGHT, Field.WEIGHT):
        return not re.search(r"\b(lbs?|pounds|inch|inches|ft)\b|\(in\)", heading)
    return True


def _only(field: Field, found: list[tuple[int, int]], header: Sequence[str]) -> int:
    if field == Field.TEMPERATURE:
        found = [(_temperature_rank(header[position], rank), position) for rank, position in found]
    best = [position for rank, position in found if rank == min(found)[0]]
    if len(best) > 1:
        both = " and ".join(f"“{header[position]}”" for position in best)
        message = f"{both} could each be the {field}. Choose one (--column {field}=HEADING)."
        raise UnknownColumns(message, "columns", header)
    return best[0]


def _temperature_rank(heading: str, rank: int) -> int:
    """Body temperatures tie, so that the person chooses. Skin, deviations and Fahrenheit give way to them."""
    is_lesser = rank > 1 or source_in(heading) in (Source.SKIN, Source.DEVIATION)
    return 2 * is_lesser + (unit_in(heading) in ("f", "fahrenheit"))
