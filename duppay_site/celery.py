"""The Celery application."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "duppay_site.settings")

app = Celery("duppay")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()  # web threads send tasks too, and the current app is per thread
app.autodiscover_tasks()
