"""Clinical thresholds that more than one module needs, each named once."""

FERTILE_DAYS_BEFORE = 5
FERTILE_DAYS_AFTER = 1

# Bleeding days with at most this many unlogged days between them are one period.
PERIOD_GAP_DAYS = 2
# So two starts are never closer than this.
MIN_START_SPACING_DAYS = PERIOD_GAP_DAYS + 2

# From this chance of no ovulation up, a cycle is taken to be anovulatory.
ANOVULATORY_CHANCE = 0.5

MIN_USABLE_DAYS = 10
MAX_USABLE_DAYS = 150

READINGS_PER_DAY = 288
