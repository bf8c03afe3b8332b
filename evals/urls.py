"""Pages of one organisation, under /o/SLUG/."""

from django.urls import path

from evals import views

urlpatterns = [
    path("self-test/", views.self_test, name="self_test"),
    path("self-test/<int:run_id>/", views.earlier_self_test, name="earlier_self_test"),
]
