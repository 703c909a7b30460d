"""The language server behind `psigene lsp`.

- `server` answers the editor, and `translation` puts places and diagnostics in its terms.
- `checking` finds the mistakes of open files. It alone runs the user's code, in a child
  process, and each check leaves an `outline` of the classes and patterns as plain data.
- `symbols` works out from that outline what may stand at the cursor, so completion,
  hover and definition need not wait for a check.
- `documents` tells which files are ours, and `sketch` reads PEdit that does not parse.
"""
