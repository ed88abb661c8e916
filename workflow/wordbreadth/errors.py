"""The errors that are shown to users without a traceback."""


class InputError(ValueError):
    """An error that the user can fix. The message names the cause and, where there is one, the file."""


class MissingDependencyError(InputError):
    """An optional library is not installed. Unlike an error in one file, it aborts the reading of a corpus."""


class ScriptMismatchError(InputError):
    """A file is not in the script of its corpus's language. That matters only if its documents are selected."""
