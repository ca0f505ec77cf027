"""benchmarks/gpu.py on the CPU, at a small size, and the estimate of benchmarks/wmt13.sh."""

import importlib
import os
import re
import subprocess
from contextlib import nullcontext
from pathlib import Path

import cloudpickle
import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


@pytest.mark.slow
def test_it_times_the_engine_beside_fairseqs_commands(toy, executor, write, monkeypatch, capsys):
    monkeypatch.syspath_prepend(BENCHMARKS)
    for name in ("fairseq_commands", "gpu"):  # the worker's path lacks them
        cloudpickle.register_pickle_by_value(benchmark := importlib.import_module(name))
    monkeypatch.setattr(benchmark, "find_gpus", tuple)
    monkeypatch.setattr(benchmark, "LocalExecutor", lambda *_, **__: nullcontext(executor))
    files = [str(write(side.name, side.to_list())) for side in toy.pairs(120, longest=4)]
    small = "layers=1\nwidth=16\nffn_width=16\nbpe_size=400\nbatch_tokens=30\nwarmup_updates=9"
    benchmark.main([*files, "--presets=paper", "--updates=6", "--sentences=10", f"--set={small}"])
    printed = capsys.readouterr().out
    assert len(re.findall(r"[1-9][\d,]* (tokens|sentences) a second", printed)) == 4
    ours, theirs = map(float, re.findall(r"dev loss (\S+) after 6 updates", printed))
    assert ours == pytest.approx(theirs, rel=0.03)


@pytest.mark.parametrize(
    ("rates", "said"),
    [
        ({}, "not known"),
        # 11 × 5.5 million pairs for 30 epochs take 101 hours, and 19 million sentences take 5.
        ({"PAIRS_A_SECOND": "5000", "SENTENCES_A_SECOND": "1000"}, "about 106 GPU-hours"),
    ],
)
def test_the_papers_hours_come_from_measured_rates_or_not_at_all(rates, said, write, tmp_path):
    write("train.en", ["A line."] * 2000)
    environment = os.environ | rates | {"ESTIMATE": "1"}
    command = [BENCHMARKS / "wmt13.sh", tmp_path, tmp_path / "work"]
    assert said in subprocess.check_output(command, env=environment, text=True)
    assert not (tmp_path / "work").exists()
