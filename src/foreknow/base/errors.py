"""The faults that foreknow expects. Inner code raises them; the command line maps them to an answer."""


class ForeknowError(Exception):
    """The message names the cause and is fit to show."""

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
    """What a cache holds cannot be read back. The store answers by rebuilding it."""


class NewerFormat(StoreError):
    """A later foreknow wrote this. It is neither read nor overwritten."""


class DeadlinePassed(ForeknowError):
    code = "deadline"
