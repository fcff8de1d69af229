"""One module of `CASES` for each folder of conventions. tests/graph/test_languages.py runs them all.

Each case has look-alikes, in `absent`. An edge may give its kind, as in "test.py -request-> views.py:index".
"""
