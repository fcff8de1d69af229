"""The paths of memory's files. It imports nothing, so a project without a ledger need load no other memory code."""

TEAM_LEDGER = ".forge/ledger"  # in the work tree
LOCAL_LEDGER = "memory/ledger"  # in the work tree's local state
PERSONAL_LEDGER = "ledger"  # in the user's state folder
MISSED = "memory/missed"  # in local state: the files that `forgot check` last reported
SCANNED = "memory/scanned.json"  # in local state: the commit up to which reverts were read
