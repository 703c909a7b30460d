"""Checking open files in a child process, which stays warm from one edit to the next.

In the server, a `checker` for each project decides what to check when, and drives a
`worker`. The two processes exchange `messages`. The `child` runs `checks`, with the
modules that its `importer` keeps, and ends each with `outlining`.
"""
