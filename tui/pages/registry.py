"""The pages, in the order of their tabs, which is the order of the work."""

from .base import Page
from .batches import BatchesPage
from .corpus import CorpusPage
from .curves import CurvesPage
from .jobs import JobsPage
from .launch import LaunchPage
from .overview import OverviewPage
from .plan import PlanPage
from .ranking.page import RankingPage
from .returns import ReturnsPage
from .sql import SqlPage
from .topics import TopicsPage

PAGES: tuple[type[Page], ...] = (
    OverviewPage,
    CorpusPage,
    TopicsPage,
    PlanPage,
    LaunchPage,
    JobsPage,
    BatchesPage,
    ReturnsPage,
    CurvesPage,
    SqlPage,
    RankingPage,
)
