from importlib import import_module

from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "duppay_site"

    def ready(self) -> None:
        # Loaded here, not with the package, so that commands that work on files start without Celery.
        import_module("duppay_site.celery")
        import_module("duppay_site.checks")
