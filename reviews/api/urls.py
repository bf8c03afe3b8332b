"""One organisation's API, under /api/v1/organisations/SLUG/. Reverse a name as `api:NAME`."""

from django.urls import path

from reviews.api import audit, decisions, money_urls, pairs, payments, registers, runs

app_name = "api"
urlpatterns = [
    path("registers/", registers.Registers.as_view(), name="registers"),
    path("registers/<int:pk>/", registers.OneRegister.as_view(), name="register"),
    path("registers/<int:pk>/confirm/", registers.Confirm.as_view(), name="confirm_register"),
    path("registers/<int:pk>/discard/", registers.Discard.as_view(), name="discard_register"),
    path("registers/<int:pk>/withdraw/", registers.Withdraw.as_view(), name="withdraw_register"),
    path("payments/", payments.Payments.as_view(), name="payments"),
    path("payments/<int:pk>/", payments.OnePayment.as_view(), name="payment"),
    path("runs/", runs.Runs.as_view(), name="runs"),
    path("runs/<int:pk>/", runs.OneRun.as_view(), name="run"),
    path("runs/<int:pk>/cancel/", runs.Cancel.as_view(), name="cancel_run"),
    path("runs/<int:pk>/retry/", runs.Retry.as_view(), name="retry_run"),
    path("pairs/", pairs.Pairs.as_view(), name="pairs"),
    path("pairs/<int:pk>/", pairs.OnePair.as_view(), name="pair"),
    path("pairs/<int:pk>/decision/", decisions.Decide.as_view(), name="decide"),
    path("pairs/<int:pk>/wait/", decisions.Wait.as_view(), name="wait"),
    path("pairs/<int:pk>/approve/", decisions.Approve.as_view(), name="approve"),
    path("pairs/<int:pk>/send-back/", decisions.SendBack.as_view(), name="send_back"),
    path("pairs/<int:pk>/undo/", decisions.Undo.as_view(), name="undo"),
    path("pairs/<int:pk>/reopen/", decisions.Reopen.as_view(), name="reopen"),
    path("pairs/<int:pk>/assign/", decisions.Assign.as_view(), name="assign"),
    path("decisions/", pairs.Decisions.as_view(), name="decisions"),
    path("decisions/bulk/", decisions.DecideMany.as_view(), name="decide_many"),
    path("audit-events/", audit.AuditEvents.as_view(), name="audit_events"),
    path("sign-ins/", audit.SignIns.as_view(), name="sign_ins"),
    *money_urls.urlpatterns,
]
