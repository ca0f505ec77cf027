"""The Python API: one method for each thing that a user does, handing on to the parts below.

The parts are imported inside the methods, so that opening a project stays quick.
"""

from corpusal.project.batches import BatchActions
from corpusal.project.browsing import BrowsingActions
from corpusal.project.corpus import CorpusActions
from corpusal.project.embedding import EmbeddingActions
from corpusal.project.jobs import JobActions
from corpusal.project.selecting import SelectionActions
from corpusal.project.simulation import SimulationActions
from corpusal.project.translating import TranslatingActions

__all__ = ["Project"]


class Project(
    BatchActions,
    BrowsingActions,
    CorpusActions,
    TranslatingActions,
    SelectionActions,
    SimulationActions,
    JobActions,
    EmbeddingActions,
):
    """A folder with `corpusal.toml` and `corpusal.duckdb`. It holds nothing open between calls."""
