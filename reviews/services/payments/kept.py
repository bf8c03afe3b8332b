"""What the search whose findings stand has kept, so that later work need not start afresh."""

from django.core.files.storage import default_storage

from ledger.models import Organisation
from reviews.detection import ENGINE_VERSION
from reviews.detection.bundles import Bundle
from reviews.detection.survey.pieces import PIECE_VERSION
from reviews.models import SearchFile
from reviews.models.findings import current_run
from reviews.services.payments.search_files import opened

FOLDER = "kept"
VERSION = f"{ENGINE_VERSION} {PIECE_VERSION}"


def kept_file(organisation: Organisation) -> SearchFile | None:
    run = current_run(organisation)
    files = SearchFile.objects.filter(organisation=organisation, folder=FOLDER, whole=True)
    kept = files.filter(name=str(run.pk), about__version=VERSION).first() if run else None
    return kept if kept and default_storage.exists(kept.path) else None


def last_kept(organisation: Organisation) -> Bundle | None:
    kept = kept_file(organisation)
    return opened(kept.path) if kept else None
