"""The score. Every weight is in this package, beside its condition and its words.

Points are natural-log odds: they add up, and 0 is an even chance. Each kind of evidence contributes its first
case that holds. An agreement earns less the more often it happens anyway for that supplier.
"""

import polars as pl
from polars import col

from reviews.detection.evidence.agreements import AGREEMENTS
from reviews.detection.evidence.circumstances import CIRCUMSTANCES
from reviews.detection.evidence.terms import DATE_GAP as DATE_GAP
from reviews.detection.evidence.terms import EDIT as EDIT
from reviews.detection.evidence.terms import EXTRA as EXTRA
from reviews.detection.evidence.terms import IN_SERIES as IN_SERIES
from reviews.detection.evidence.terms import KIND as KIND
from reviews.detection.evidence.terms import ONE_INVOICE as ONE_INVOICE
from reviews.detection.evidence.terms import ONE_SUPPLIER as ONE_SUPPLIER
from reviews.detection.evidence.terms import OTHERS as OTHERS
from reviews.detection.evidence.terms import REASON as REASON
from reviews.detection.evidence.terms import SAME_AMOUNT as SAME_AMOUNT
from reviews.detection.evidence.terms import SAME_DATE as SAME_DATE
from reviews.detection.evidence.terms import SAME_DAY as SAME_DAY
from reviews.detection.evidence.terms import SAME_REF as SAME_REF
from reviews.detection.evidence.terms import STATEMENT
from reviews.detection.evidence.terms import surprise as surprise
from reviews.detection.rules import Case, Rule
from reviews.detection.rules import differ as differ
from reviews.detection.rules import either as either
from reviews.detection.rules import lacking as lacking
from reviews.detection.rules import larger as larger
from reviews.detection.rules import same as same
from reviews.detection.rules import smaller as smaller

LIKELY_FROM = 0.0
POSSIBLE_FROM = -3.0

_STARTING_ODDS = Rule(
    "starting_odds",
    "Starting point",
    "How seldom two payments that are alike in this way turn out to be one debt.",
    [
        Case(STATEMENT, "Few payments are statements of invoices that were already paid.", -9.0),
        Case(col("lines_matched") == 2, "Only a line of each invoice matches, and lines often recur.", -7.0),
        Case(col("lines_matched") == 1, "One side is only a line of a longer invoice.", -5.5),
        Case(pl.lit(True), "Few payments are duplicates.", -5.0),
    ],
)

EVIDENCE = [_STARTING_ODDS, *AGREEMENTS, *CIRCUMSTANCES]
