#!/usr/bin/env python
"""The same entry point as the installed `duppay` command."""

from duppay_site.entry import main

if __name__ == "__main__":
    main()
