"""An argument parser that never drops a repeated option."""

from argparse import Action, ArgumentError, ArgumentParser, Namespace
from typing import Any

_SEEN_OPTIONS = "_seen_options"


class StrictParser(ArgumentParser):
    """Its default action raises an error for a second value, where argparse would keep only the last."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.register("action", None, _StoreOnceAction)
        self.register("action", "store", _StoreOnceAction)


class _StoreOnceAction(Action):
    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, option_string: str | None = None
    ) -> None:
        seen_options = vars(namespace).setdefault(_SEEN_OPTIONS, set())
        if self.dest in seen_options:
            raise ArgumentError(self, "given more than once; give it once")
        seen_options.add(self.dest)
        setattr(namespace, self.dest, values)
