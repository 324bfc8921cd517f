"""The one check that a stored file or record is in a format that this release reads."""

from agentguard.errors import InputError

FORMAT = 1


def check_format(found: object, where: object) -> None:
    """Refuses a format that this release would misread.

    Args:
        found: The version that the file or record gives, usually under `v` or `format`.
        where: Its file and place, for the message.

    Raises:
        InputError: If `found` is not a version that this release reads.
    """
    if found == FORMAT:
        return
    if isinstance(found, int) and found > FORMAT:
        raise InputError(f"{where}: format {found} needs a newer agentguard")
    raise InputError(f"{where}: {found!r:.40} is not a format version. This agentguard reads format {FORMAT}.")
