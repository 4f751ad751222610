"""The one error that users cause and can mend."""


class InputError(ValueError):
    """Input that cannot be used. The message is one line that names the place and the cause."""
