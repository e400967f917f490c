"""Failures that a user can act on. Each is printed as one line, without a traceback."""


class NewsfoldError(Exception):
    """The command cannot go on. The message names the cause and, where there is one, the fix."""


class UsageError(NewsfoldError):
    """A setting or argument is wrong."""


class Unavailable(NewsfoldError):
    """A server is out of reach or full. The service waits and resumes; a command stops."""


class NotFound(NewsfoldError):
    """What was asked for is not stored."""
