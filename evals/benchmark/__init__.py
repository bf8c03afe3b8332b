"""Times detection beside other ways of doing the job, each in a process of its own."""
