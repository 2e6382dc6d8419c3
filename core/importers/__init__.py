"""From files to rows that are ready to be stored.

`files` lists and unpacks them, and `grids` opens each as a header above cells. An app's export
is known to `formats`, and any other table goes through `plain`. Both yield chunks of cells by
field, which `converting` turns into readings, entries and users with the help of `cells` and
`words`. `intake` drives all that, and `merging` compares the rows with those in the store.
"""
