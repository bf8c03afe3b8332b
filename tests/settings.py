from duppay_site.settings import *  # noqa: F403
