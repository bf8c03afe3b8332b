from django.urls import include, path

from duppay_site import health
from reviews.views import home

urlpatterns = [
    path("", home.home, name="home"),
    path("healthz", health.alive, name="healthz"),
    path("accounts/", include("allauth.urls")),
    path("o/<slug:slug>/", include("reviews.urls")),
]
