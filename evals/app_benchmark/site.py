"""A real `serve`, and the people who use it."""

import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from django.conf import settings
from django.db.models import Q
from django.test import Client

from evals.processes import DUPPAY
from ledger.models import Organisation
from reviews.models import Run
from reviews.services.accounts import people, tokens
from reviews.services.actors import Actor
from reviews.services.jobs import liveness


@contextmanager
def serving(*flags: str) -> Iterator[str]:
    """Yields the address, once the worker is ready too."""
    command = [*DUPPAY, "serve", *flags, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as serve:
        try:
            assert serve.stdout is not None
            address = re.search(r"http://[^/\s]+", serve.stdout.readline())
            if address is None:
                raise RuntimeError("serve did not start")
            while not liveness.workers_alive():
                time.sleep(0.1)
            yield address[0]
        finally:
            serve.terminate()


class Person:
    """A new member, signed in to both the pages and the API."""

    def __init__(self, address: str, organisation: Organisation, name: str, role: str) -> None:
        user = people.create_user(f"{name}.{organisation.slug}", None)
        membership = people.add_member(Actor.system(organisation), user, role)
        token = tokens.issue(Actor.of(membership), membership, "benchmark")
        session = Client()
        session.force_login(user)
        cookies = {settings.SESSION_COOKIE_NAME: session.cookies[settings.SESSION_COOKIE_NAME].value}
        self.organisation = organisation
        self.pages = httpx.Client(base_url=f"{address}/o/{organisation.slug}/", cookies=cookies, timeout=600)
        self.api = httpx.Client(
            base_url=f"{address}/api/v1/organisations/{organisation.slug}/",
            headers={"Authorization": f"Token {token}"},
            timeout=600,
        )

    def upload(self, path: Path, kind: str = "paid") -> None:
        with path.open("rb") as file:
            self.api.post("registers/", files={"file": file}, data={"kind": kind}).raise_for_status()

    def is_busy(self) -> bool:
        return self.organisation.runs.filter(state__in=Run.ACTIVE).exists()

    def wait_for_queue(self) -> Run:
        """Returns the search for duplicates that ended last."""
        while self.is_busy():
            time.sleep(0.05)
        following = ~Q(kind__in=[Run.Kind.READ, Run.Kind.IMPORT, Run.Kind.DETECT]) & Q(state=Run.State.DONE)
        latest = self.organisation.runs.exclude(following).order_by("-finished_at")[0]
        if (latest.kind, latest.state) != (Run.Kind.DETECT, Run.State.DONE):
            raise RuntimeError(f"The last run ({latest.kind}) did not lead to a queue. {latest.error}")
        return latest
