"""The one check that a stored file or record is in a format that this release reads."""

from agentguard.errors import InputError

FORMAT = 1


def format_fault(found: object) -> str | None:
    """Why a file or record that gives this version cannot be read, or None if it can."""
    if found == FORMAT:
        return None
    if isinstance(found, int) and found > FORMAT:
        return f"format {found} needs a newer agentguard"
    return f"{found!r:.40} is not a format version. This agentguard reads format {FORMAT}"


def check_format(found: object, where: object) -> None:
    """Refuses a format that this release would misread. In a pydantic model, use `FormatVersion` instead.

    Args:
        found: The version that the file or record gives, usually under `v` or `format`.
        where: Its file and place, for the message.

    Raises:
        InputError: If `found` is not a version that this release reads.
    """
    if fault := format_fault(found):
        raise InputError(f"{where}: {fault}")
