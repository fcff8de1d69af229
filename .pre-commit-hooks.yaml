# pre-commit would pass file names in batches, so the check takes none and reads the index itself.
# `verbose` shows a warning, which pre-commit hides when a hook exits 0.
#
# pre-commit refuses a commit on any other status, so the entry passes on only a finding or a usage error, and neither
# if forgot cannot start. It is Python, since Windows may have no shell on PATH. The process id names the patch in
# which pre-commit keeps unstaged edits.
- id: forgot
  name: forgot
  description: Names files that may be missing from the commit, and blocks when it is confident.
  entry: |
    python -I -S -c '
    import os, subprocess, sys
    os.environ.update(FORGOT_PRE_COMMIT_PID=str(os.getppid()), NoDefaultCurrentDirectoryInExePath="1")
    try:
        status = subprocess.call(sys.argv[1:])
        stands = status in (1, 2) and not subprocess.run([sys.argv[1], "--version"], capture_output=True).returncode
    except OSError as error:
        sys.exit(print("forgot cannot start:", error))
    sys.exit(status if stands else 0)
    ' forgot check
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
- id: forgot-warn
  name: forgot (warn only)
  description: Names files that may be missing from the commit, and never blocks.
  entry: |
    python -I -S -c '
    import os, subprocess, sys
    os.environ.update(FORGOT_PRE_COMMIT_PID=str(os.getppid()), NoDefaultCurrentDirectoryInExePath="1")
    try:
        subprocess.call(sys.argv[1:])
    except OSError as error:
        print("forgot cannot start:", error)
    ' forgot check --warn-only
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
