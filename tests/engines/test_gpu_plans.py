"""How work is cut up for GPUs of a given size, seen by an executor that runs none of it."""

import pickle

import pytest

from corpusal.engines import Model, Training, make_engine, score_uncertainty, train
from corpusal.engines.fairseq.memory import forcing_batcher, search_batcher
from corpusal.errors import CancelledError
from corpusal.runtime.executor import Claim, Executor
from corpusal.runtime.hardware import GpuRoom


class Onlooker(Executor):
    """Keeps the first call that it is given, and cancels."""

    workers = widest = gpus = 1

    def __init__(self, gibibytes):
        self.room = GpuRoom(gibibytes << 30, gibibytes << 30, 8) if gibibytes else GpuRoom()

    def start(self, call, claim, post):
        self.item, self.claim = pickle.loads(call)[1], claim
        raise CancelledError

    def close(self):
        pass


@pytest.mark.parametrize(
    ("table", "gibibytes", "models", "sharing"),
    [
        ({"preset": "small"}, 16, 9, 4),
        ({"preset": "small"}, 16, 1, 1),
        ({"preset": "small"}, 0, 9, 1),
        ({"preset": "paper"}, 16, 9, 1),
        ({"preset": "paper"}, 40, 9, 2),
        ({"name": "command", "translate": ["cat"]}, 80, 9, 1),
    ],
)
def test_trainings_share_a_gpu_where_they_fit(toy, table, gibibytes, models, sharing, tmp_path):
    engine, executor = make_engine(table, "en", "fr"), Onlooker(gibibytes)
    with pytest.raises(CancelledError):
        train(
            [Training(engine, toy.data(2), tmp_path / str(n), n) for n in range(models)], executor
        )
    assert executor.claim == Claim(1, sharing)


@pytest.mark.parametrize(
    ("table", "gibibytes", "rows", "size", "sharing"),
    [
        ({}, 0, 200_000, 2048, 1),
        ({}, 0, 3000, 375, 1),
        ({}, 16, 3000, 2048, 1),
        ({}, 16, 200_000, 4096, 2),
        ({}, 80, 200_000, 20_480, 2),
        ({}, 2, 200_000, 2048, 1),
        ({"name": "command", "translate": ["cat"]}, 80, 200_000, 2048, 1),
    ],
)
def test_shards_grow_with_the_gpu(table, gibibytes, rows, size, sharing, write):
    model = Model(write("model.pt", "").parent, make_engine(table, "en", "fr"), "", {}, {})
    with pytest.raises(CancelledError):
        next(score_uncertainty(model, ["a"] * rows, executor := Onlooker(gibibytes), scores=[]))
    assert (len(executor.item[0]), executor.claim) == (size, Claim(1, sharing))


@pytest.mark.parametrize(
    ("batcher", "logits_a_row"),
    [
        (lambda memory: search_batcher(memory, 6, 512, 32_000, 5, 2), 5 * 32_000),
        (lambda memory: forcing_batcher(memory, 512, 32_000), 4 * 32_000),
    ],
)
def test_batches_grow_with_the_gpu_while_logits_can_be_indexed(batcher, logits_a_row):
    def rows(gibibytes):
        sizes = batcher(gibibytes << 30).run(lambda batch: [len(batch)] * len(batch), [4] * 20_000)
        return max(sizes)

    assert rows(32) == pytest.approx(4 * rows(8), abs=4)
    assert rows(32) < rows(1024) < 2**31 / logits_a_row
