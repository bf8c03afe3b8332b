from dataclasses import replace

import pytest

from reviews.llm.asking import Asker
from reviews.llm.call_file import CallFile
from reviews.llm.config import required
from tests.reviews.llm.asked import PROMPT


@pytest.fixture
def provider():
    return "openai"


@pytest.fixture
def new_asker(model_server, provider, tmp_path):
    return lambda **changes: Asker(
        replace(required(), provider=provider, **changes), CallFile(tmp_path / "calls")
    )


@pytest.fixture
def ask(model_server, new_asker):
    def ask(*steps, prompt=PROMPT, **changes):
        model_server.answers(*steps)
        asker = new_asker(**changes)
        return asker.ask(prompt), asker.calls[0]

    return ask
