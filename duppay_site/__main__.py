from duppay_site.entry import main

main()
