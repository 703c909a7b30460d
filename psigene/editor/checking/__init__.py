"""Checking open files in a child process, which stays warm from one edit to the next.

In the server, the `checker` decides what to check when, and drives a `worker` for each
project. The two processes exchange `messages`. The `child` runs `checks`, with the
modules that its `importer` keeps, and ends each with `outlining`.
"""
