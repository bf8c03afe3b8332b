from rest_framework.pagination import CursorPagination, PageNumberPagination


class NumberedPages(PageNumberPagination):
    page_size_query_param = "page_size"
    max_page_size = 1000


class UncountedPages(CursorPagination):
    """For lists that can run to millions, where a count or a page number would cost a scan."""

    page_size_query_param = "page_size"
    max_page_size = 1000
    ordering = "id"
