"""The error that tells a refused step apart from bad input."""

from agentguard.errors import InputError


class Refused(InputError):
    """The request made sense, but a check said no. On the command line this is exit status 1 rather than 2."""
