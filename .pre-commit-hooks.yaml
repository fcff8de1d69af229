# pre-commit would pass file names in batches, so the check takes none and reads the index itself.
# `verbose` shows a warning, which pre-commit hides when a hook exits 0.
- id: forgot
  name: forgot
  description: Names files that may be missing from the commit, and blocks when it is confident.
  entry: forgot check
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
- id: forgot-warn
  name: forgot (warn only)
  description: Names files that may be missing from the commit, and never blocks.
  entry: forgot check --warn-only
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
