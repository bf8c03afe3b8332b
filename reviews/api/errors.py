"""Every refusal is JSON with a `detail` that a person can read."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import Http404, HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, serializers, status
from rest_framework.response import Response
from rest_framework.views import exception_handler

from ledger.errors import ConflictError, InputError

NOT_FOUND = "There is no such thing in the organisation that this token belongs to."


class ErrorSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField()


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InputError):
        code = status.HTTP_409_CONFLICT if isinstance(error, ConflictError) else status.HTTP_400_BAD_REQUEST
        return Response({"detail": str(error)}, code)
    if isinstance(error, exceptions.ValidationError):
        body = {"detail": " ".join(_sentences(error.detail)), "fields": error.detail}
        return Response(body, status.HTTP_400_BAD_REQUEST)
    if isinstance(error, RequestDataTooBig | TooManyFieldsSent | TooManyFilesSent):
        error = exceptions.ParseError("This request is too large. Send it in parts.")
    if isinstance(error, Http404):
        error = exceptions.NotFound(NOT_FOUND)
    return exception_handler(error, context)


@csrf_exempt
def unknown_path(request: HttpRequest, rest: str) -> JsonResponse:
    """Also for a missing last slash: a redirect would turn an upload into a GET that seems to succeed."""
    detail = "There is no such path. Paths end in a slash, and /api/v1/ lists them."
    return JsonResponse({"detail": detail}, status=status.HTTP_404_NOT_FOUND)


def _sentences(detail: Any, field: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            unnamed = name in {"non_field_errors", "__all__"}
            yield from _sentences(inner, field if unnamed else f"{field}.{name}".lstrip("."))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _sentences(inner, field)
    else:
        yield f"{field}: {detail}" if field else str(detail)
