"""The API's routes for the figures, proposed runs, recoveries and month end."""

from django.urls import path

from reviews.api import dashboard, periods, proposed_runs, recoveries

_RUN = "proposed-runs/<int:pk>/"
_RECOVERY = "recoveries/<int:pk>/"
_CREDIT = f"{_RECOVERY}suggestions/<int:suggestion_id>/"
_PERIOD = "periods/<slug:starts_on>/<slug:ends_on>/"

urlpatterns = [
    path("exposure/", dashboard.Exposure.as_view(), name="exposure"),
    path("dashboard/", dashboard.Dashboard.as_view(), name="dashboard"),
    path("digest/", dashboard.Digest.as_view(), name="digest"),
    path("proposed-runs/", proposed_runs.ProposedRuns.as_view(), name="proposed_runs"),
    path(_RUN, proposed_runs.OneProposedRun.as_view(), name="proposed_run"),
    path(f"{_RUN}sign-off/", proposed_runs.SignOff.as_view(), name="sign_off_run"),
    path(f"{_RUN}close/", proposed_runs.Close.as_view(), name="close_run"),
    path(f"{_RUN}hold-list/", proposed_runs.HoldList.as_view(), name="hold_list"),
    path(f"{_RUN}hold-list/csv/", proposed_runs.HoldListFile.as_view(), {"ending": "csv"}, "hold_list_csv"),
    path(
        f"{_RUN}hold-list/xlsx/", proposed_runs.HoldListFile.as_view(), {"ending": "xlsx"}, "hold_list_xlsx"
    ),
    path("recoveries/", recoveries.Recoveries.as_view(), name="recoveries"),
    path(_RECOVERY, recoveries.OneRecovery.as_view(), name="recovery"),
    path(f"{_RECOVERY}plan/", recoveries.Plan.as_view(), name="plan_recovery"),
    path(f"{_RECOVERY}entries/", recoveries.Entries.as_view(), name="recovery_entries"),
    path(f"{_RECOVERY}entries/<int:entry_id>/reverse/", recoveries.Reverse.as_view(), name="reverse_entry"),
    path(f"{_CREDIT}accept/", recoveries.AcceptCredit.as_view(), name="accept_credit"),
    path(f"{_CREDIT}dismiss/", recoveries.DismissCredit.as_view(), name="dismiss_credit"),
    path(f"{_RECOVERY}letter/", recoveries.Letter.as_view(), name="letter"),
    path("pairs/<int:pk>/excess/", recoveries.ChooseExcess.as_view(), name="choose_excess"),
    path("periods/", periods.SignOffs.as_view(), name="periods"),
    path(_PERIOD, periods.OnePeriod.as_view(), name="period"),
    path(f"{_PERIOD}evidence/", periods.EvidencePack.as_view(), name="evidence_pack"),
]
