"""The error that blames the input and not the program."""


class InputError(ValueError):
    """A file, option or request is wrong. The message names the cause and is fit to show a user."""
