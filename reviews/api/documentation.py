"""The OpenAPI schema and its browser. They describe the API and hold no data, so anybody may read them."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.openapi import AutoSchema

from reviews.api.errors import ErrorSerializer

REFUSALS = {
    "400": "Bad input. `detail` names the cause, and `fields` each bad field.",
    "401": "No token, or a revoked one.",
    "403": "Your role does not allow this.",
    "404": "There is no such thing in the token's organisation.",
    "409": "Somebody changed it first, or its state does not allow this.",
}


class SchemaWithRefusals(AutoSchema):
    """Adds the refusals that every operation shares, and groups operations by their first path part."""

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            body = {"application/json": {"schema": self.resolve_serializer(ErrorSerializer, "response").ref}}
            for code, description in REFUSALS.items():
                if code != "409" or self.method != "GET":
                    operation["responses"].setdefault(code, {"description": description, "content": body})
        return operation


@require_safe
def browser(request: HttpRequest) -> HttpResponse:
    return render(request, "api_browser.html")
