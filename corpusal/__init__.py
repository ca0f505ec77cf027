"""corpusal tells machine-translation teams which sentences to pay translators for."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corpusal.errors import CorpusalError
from corpusal.runtime.kernel_cache import choose_kernel_cache

if TYPE_CHECKING:
    from corpusal.formats import Layout
    from corpusal.metrics.scoring import score_translations
    from corpusal.project import Project

__version__ = "0.1.0"
__all__ = ["CorpusalError", "Layout", "Project", "__version__", "score_translations"]

# Workers import this package too, and need neither the database nor polars.
_ON_DEMAND = {
    "Project": "corpusal.project",
    "Layout": "corpusal.formats",
    "score_translations": "corpusal.metrics.scoring",
}

choose_kernel_cache(Path(__file__).parent)


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module 'corpusal' has no attribute {name!r}")
    return getattr(import_module(_ON_DEMAND[name]), name)
