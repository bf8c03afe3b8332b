from django.urls import path

from reviews.views import model_reader

urlpatterns = [
    path("model-reader/", model_reader.index, name="model_reader"),
    path("model-reader/preview/", model_reader.preview, name="model_preview"),
]
