"""The exports of apps and devices. Each is recognised by its content, never by a file's name."""

from core.importers.formats import (
    clue,
    drip,
    fitbit,
    greenteg,
    ibutton,
    natural_cycles,
    oura,
    whoop,
)

# Apple Health is no table, and `reading` asks it first.
FORMATS = (
    drip.DAYS,
    natural_cycles.DAILY_ENTRIES,
    *oura.TABLES,
    *fitbit.TABLES,
    *whoop.TABLES,
    *clue.TABLES,
    greenteg.RECORDING,
    *ibutton.TABLES,
)
