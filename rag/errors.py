"""Errors whose message is meant for the operator: one or two lines with the cause and the fix."""


class CitedeskError(Exception):
    """The work failed."""

    exit_status = 1


class UsageError(CitedeskError):
    """A command, setting or input file is wrong."""

    exit_status = 2
