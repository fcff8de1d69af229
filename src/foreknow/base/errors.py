"""The errors that foreknow expects. Inner code raises them, and the command line turns them into a reply."""


class ForeknowError(Exception):
    """The base of all expected errors. Its message names the cause, and can be shown to the user."""

    code = "error"


class UsageError(ForeknowError):
    code = "usage"


class SettingsError(ForeknowError):
    pass


class ProcessError(ForeknowError):
    pass


class GitError(ForeknowError):
    pass


class NoRepository(GitError):
    pass


class StoreError(ForeknowError):
    pass


class CacheDamaged(StoreError):
    """A cache's contents cannot be read back. `open_cache` then deletes and rebuilds it."""


class NewerFormat(StoreError):
    """A newer foreknow wrote the file, so it is neither read nor overwritten."""


class DeadlinePassed(ForeknowError):
    code = "deadline"
