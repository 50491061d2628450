"""The errors that a user can mend."""


class SEACError(ValueError):
    """Bad input. The message, one or two lines, names the cause and the remedy, and is shown to the user as it is."""


class NoLesionError(SEACError):
    """The first click is neither in nor enclosed by enhancing tissue, or is in the inner chest."""


class WrongTypeError(SEACError, TypeError):
    """A function of the library was given one kind of thing for another, such as an array for a `Region`."""
