"""The experiments. Each is a module of this package, named after its table, that defines `EXPERIMENT`: see base.py."""

import pkgutil
from importlib import import_module

from wordbreadth.evaluation.experiments.base import Experiment

_MODULES = {module.name: import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)}
EXPERIMENTS: dict[str, type[Experiment]] = {
    name: module.EXPERIMENT for name, module in _MODULES.items() if hasattr(module, "EXPERIMENT")
}
