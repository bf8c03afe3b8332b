"""One organisation's API, under /api/v1/organisations/SLUG/. Reverse a name as `api:NAME`."""

from django.urls import URLPattern

app_name = "api"
urlpatterns: list[URLPattern] = []
