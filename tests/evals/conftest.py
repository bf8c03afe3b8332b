import io
import json
import shutil

import pytest
from django.core.management import CommandError, call_command

from evals.corpus import corpus_folder


class Ran:
    """A command's exit status and what it printed."""

    def __init__(self, *arguments):
        out, err = io.StringIO(), io.StringIO()
        self.status, self.message = 0, ""
        try:
            call_command(*map(str, arguments), stdout=out, stderr=err)
        except CommandError as error:
            self.status, self.message = error.returncode, str(error)
        self.out, self.err = out.getvalue(), err.getvalue()

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="session")
def duppay():
    return Ran


@pytest.fixture
def corpus_copy(tmp_path):
    return shutil.copytree(corpus_folder(), tmp_path / "corpus")
