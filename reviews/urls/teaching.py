from django.urls import path

from reviews.views import rules, suppliers

urlpatterns = [
    path("suppliers/", suppliers.index, name="suppliers"),
    path("suppliers/master/", suppliers.upload_master, name="vendor_master"),
    path("suppliers/clean-up/", suppliers.clean_up_list, name="supplier_clean_up"),
    path("rules/", rules.index, name="rules"),
    path("rules/new/", rules.new, name="new_rule"),
    path("rules/<int:rule_id>/", rules.detail, name="rule"),
]
