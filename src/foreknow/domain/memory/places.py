"""Where memory is kept. Cheap to import, so that a project without any pays for nothing else."""

TEAM_LEDGER = ".forge/ledger"  # in the work tree
LOCAL_LEDGER = "memory/ledger"  # in the work tree's local state
PERSONAL_LEDGER = "ledger"  # in the user's state folder
MISSED = "memory/missed"  # in local state: the files that were last named as forgotten
SCANNED = "memory/scanned.json"  # in local state: the commit up to which reverts were read
