"""Splink on DuckDB, set up as its documentation advises and trained with no labels.

It is given what a careful user would give it: folded references, term frequencies, strict blocking
rules that between them reach a slip in any one field, and no credits or lines of one document.
"""

import duckdb
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator

from evals.benchmark.job import Job, Meter

_MOST_PAIRS = 1_000_000
_TRAINING_PAIRS = 2e6
_BLOCKS = [
    ("vendor", "reference"),
    ("reference", "amount"),
    ("vendor", "amount", "day"),
    ("initials", "amount", "day"),
]


def run(job: Job, meter: Meter) -> None:
    connection = duckdb.connect(config={"temp_directory": str(job.file("duckdb"))})
    columns = _columns(job)
    selected = ", ".join(f"{sql} AS {name}" for name, sql in columns.items())
    connection.execute(
        f"CREATE TABLE payments AS FROM (SELECT row_number() OVER () - 1 AS unique_id, {selected} "
        "FROM read_csv(?, all_varchar = true, header = true, delim = ',', quote = '\"')) WHERE amount > 0",
        [job.register],
    )
    meter.done("read")
    linker = Linker(DuckDBAPI(connection).register("payments"), _settings(columns), log_level="ERROR")
    _train(linker, columns, min(_TRAINING_PAIRS, 20 * job.payments))
    meter.done("train")
    predictions = linker.inference.predict(threshold_match_probability=0.01).as_duckdbpyrelation()
    best = predictions.order("match_weight DESC, unique_id_l, unique_id_r").limit(_MOST_PAIRS)
    best.select("unique_id_l AS a, unique_id_r AS b, match_probability").to_csv(str(job.file("splink.csv")))
    meter.done("predict and write")


def _columns(job: Job) -> dict[str, str]:
    """The SQL for each column that the register has."""
    quoted = {field: '"' + header.replace('"', '""') + '"' for field, header in job.columns.items()}
    columns = {
        "vendor": quoted.get("vendor") or quoted["payee"],
        "amount": f"{quoted['amount']}::DECIMAL(18, 3)",
    }
    if "reference" in quoted:
        columns["reference"] = (
            rf"nullif(regexp_replace(upper({quoted['reference']}), '[^\pL\pN]', '', 'g'), '')"
        )
    if "payee" in quoted:
        columns["payee"] = f"upper({quoted['payee']})"
        columns["initials"] = f"left(regexp_replace(upper({quoted['payee']}), '^THE ', ''), 4)"
    if day := quoted.get("invoice_date") or quoted.get("paid_on"):
        columns["day"] = f"try_cast({day} AS DATE)"
    return columns | {field: quoted[field] for field in ("document", "cost_centre") if field in quoted}


def _settings(columns: dict[str, str]) -> SettingsCreator:
    comparisons = {
        "amount": compare.ExactMatch("amount").configure(term_frequency_adjustments=True),
        "reference": compare.DamerauLevenshteinAtThresholds("reference", [1, 3]).configure(
            term_frequency_adjustments=True
        ),
        "day": compare.AbsoluteDateDifferenceAtThresholds(
            "day", input_is_string=False, metrics=["day", "day"], thresholds=[7, 45]
        ),
        "cost_centre": compare.ExactMatch("cost_centre"),
    }
    supplier = (
        compare.JaroWinklerAtThresholds("payee", [0.92, 0.8])
        if "payee" in columns
        else compare.ExactMatch("vendor")
    )
    blocks = [block for block in _BLOCKS if set(block) <= set(columns)] or [("vendor", "amount")]
    return SettingsCreator(
        link_type="dedupe_only",
        comparisons=[
            supplier.configure(term_frequency_adjustments=True),
            *(c for name, c in comparisons.items() if name in columns),
        ],
        blocking_rules_to_generate_predictions=[{"blocking_rule": _rule(block, columns)} for block in blocks],
        retain_matching_columns=False,
    )


def _train(linker: Linker, columns: dict[str, str], sample: float) -> None:
    certain = _rule(("vendor", "reference", "amount", "day"), columns)
    linker.training.estimate_probability_two_random_records_match([certain], recall=0.5)
    linker.training.estimate_u_using_random_sampling(max_pairs=sample, seed=1)
    for block in [("reference", "day"), ("amount", "day")]:
        if set(block) <= set(columns):
            linker.training.estimate_parameters_using_expectation_maximisation(
                _rule(block, columns), estimate_without_term_frequencies=True, max_pairs=sample
            )


def _rule(block: tuple[str, ...], columns: dict[str, str]) -> str:
    terms = [f"l.{name} = r.{name}" for name in block if name in columns]
    if "document" in columns:
        terms.append("coalesce(l.document <> r.document, true)")
    return " AND ".join(terms)
