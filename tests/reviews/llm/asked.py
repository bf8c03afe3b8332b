"""What the tests of one call ask, and what comes back."""

import pytest

from reviews.llm.prompt import prompt_for
from tests.model_server import pairing
from tests.reviews.llm.ledgers import ledger

PROMPT = prompt_for(ledger({}, {}))
ANOTHER = prompt_for(ledger({}, {}, {}))
FOUND = pairing(("P01", "P02"))
EMPTY = '{"payments_read": 2, "pairs": []}'

both_providers = pytest.mark.parametrize("provider", ["openai", "anthropic"])
