"""The fields that a column may hold."""

FIELD_LABELS = {
    "payee": "Payee",
    "vendor": "Vendor number",
    "amount": "Amount",
    "debit": "Debit",
    "credit": "Credit",
    "reference": "Invoice reference",
    "document": "Payment document",
    "paid_on": "Payment date",
    "invoice_date": "Invoice date",
    "line_number": "Line number",
    "cost_centre": "Cost centre",
    "currency": "Currency",
    "method": "Payment method",
    "status": "Status",
    "purchase_order": "Purchase order",
    "entered_by": "Entered by",
    "description": "Description",
    "tax_id": "Tax number",
    "address": "Address",
    "bank_account": "Bank account",
}
