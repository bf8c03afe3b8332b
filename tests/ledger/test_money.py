import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.errors import InputError
from ledger.money import LARGEST_AMOUNT, currency_code, decimal_string, display, minor_units


@pytest.mark.parametrize(
    ("currency", "plain", "shown"),
    [
        ("GBP", "-12345.60", "-12,345.60"),
        ("JPY", "-1234560", "-1,234,560"),
        ("KWD", "-1234.560", "-1,234.560"),
    ],
)
def test_amounts_are_written_with_their_currencys_decimals(currency, plain, shown):
    assert (decimal_string(-1234560, currency), display(-1234560, currency)) == (plain, shown)


@given(st.integers(-LARGEST_AMOUNT, LARGEST_AMOUNT), st.sampled_from(["USD", "JPY", "KWD", "XXX"]))
def test_a_written_amount_reads_back_exactly(amount, currency):
    assert minor_units(decimal_string(amount, currency), currency) == amount


@pytest.mark.parametrize("text", ["", "ten", "1,234.50", "NaN", "sNaN", "Infinity", "1e30", "1e999999999"])
def test_what_is_not_an_amount_is_refused(text):
    with pytest.raises(InputError, match="not an amount"):
        minor_units(text, "USD")


@pytest.mark.parametrize(("text", "currency"), [("1.005", "USD"), ("1.5", "JPY"), (f"1.{'0' * 40}1", "USD")])
def test_an_amount_is_never_rounded(text, currency):
    with pytest.raises(InputError, match="too many decimals"):
        minor_units(text, currency)


def test_a_typed_currency_must_exist():
    assert currency_code(" eur ") == "EUR"
    with pytest.raises(InputError, match="not a currency"):
        currency_code("UKP")
