from reviews.models.audit import AuditChain, AuditEvent
from reviews.models.findings import LookAlike, SelfCorrection, SetAside
from reviews.models.pairs import Decision, Pair
from reviews.models.rules import Rule, SupplierJudgement
from reviews.models.runs import Run

__all__ = [
    "AuditChain",
    "AuditEvent",
    "Decision",
    "LookAlike",
    "Pair",
    "Rule",
    "Run",
    "SelfCorrection",
    "SetAside",
    "SupplierJudgement",
]
