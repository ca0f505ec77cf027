"""The choice between workers on this machine and a cluster."""

from contextlib import AbstractContextManager, nullcontext

from corpusal.runtime.executor import Executor

Cluster = Executor | str | None


def open_executor(
    cluster: Cluster = None, *, workers: int | None = None
) -> AbstractContextManager[Executor]:
    """The Dask cluster at an address, or with None local workers, which start on first use.

    An executor that is open already is handed back, and stays open after the block.
    """
    if isinstance(cluster, Executor):
        return nullcontext(cluster)
    if cluster is not None:
        from corpusal.runtime.cluster import ClusterExecutor

        return ClusterExecutor(cluster)
    from corpusal.runtime.local import LocalExecutor

    return LocalExecutor(workers)
