"""`fairseq-train` and `fairseq-generate` on a model's folder, run in this process."""

import shutil
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import sentencepiece

from corpusal.engines import open_model


def open_bpe(folder: Path):
    return sentencepiece.SentencePieceProcessor(str(folder / "sentencepiece.bpe.model"))


def write_text(folder: Path, scratch: str, **splits) -> list[str]:
    """Each split's sources and targets as pieces. Gives the arguments that both commands take."""
    import torch

    engine = open_model(folder).engine
    for side, language in enumerate((engine.source, engine.target)):
        shutil.copy(folder / f"dict.{language}.txt", scratch)
        for split, sides in splits.items():
            if sides[side]:
                rows = open_bpe(folder).encode(sides[side], out_type=str)
                path = Path(scratch, f"{split}.{engine.source}-{engine.target}.{language}")
                path.write_text("".join(" ".join(row) + "\n" for row in rows), encoding="utf-8")
    arguments = [scratch, f"-s={engine.source}", f"-t={engine.target}", "--dataset-impl=raw"]
    arguments += ["--log-format=none", "--distributed-world-size=1"]
    return arguments + (["--fp16"] if torch.cuda.is_available() else ["--cpu", "--num-workers=0"])


def generate(folder: Path, max_tokens: int, sources, targets=None) -> list[list[str]]:
    """The H lines, of score and pieces. With `targets`, it is `--score-reference`."""
    from corpusal.engines.fairseq.compat import fairseq  # isort: skip
    from fairseq_cli import generate

    with tempfile.TemporaryDirectory() as scratch:
        arguments = write_text(folder, scratch, test=(sources, targets))
        arguments += [f"--path={folder / 'model.pt'}", f"--results-path={scratch}"]
        arguments += [f"--max-tokens={max_tokens}"]
        arguments += ["--score-reference"] if targets else ["--max-len-a=2", "--max-len-b=10"]
        parser = fairseq.options.get_generation_parser()
        generate.main(fairseq.options.parse_args_and_arch(parser, arguments))
        output = Path(scratch, "generate-test.txt").read_text(encoding="utf-8").split("\n")
    found = [line[2:].split("\t") for line in output if line.startswith("H-")]
    return [row[1:] for row in sorted(found, key=lambda row: int(row[0]))]


def round_trip(model: Path, reverse: Path, max_tokens: int, pool) -> tuple[float, list[float]]:
    """The seconds that the two commands take, without their loading, and each sentence's rttl."""

    def run(sources):
        started, bpe = time.perf_counter(), open_bpe(model)
        found = generate(model, max_tokens, sources)
        hypotheses = [bpe.decode(pieces.split()) for _, pieces in found]
        scored = generate(reverse, max_tokens, hypotheses, sources)
        return time.perf_counter() - started, [-float(score) for score, _ in scored]

    loading = min(run(pool[:1])[0] for _ in range(2))
    seconds, scores = run(pool)
    return seconds - loading, scores


def train(folder: Path, settings, data, seconds: float) -> float:
    """Train with the BPE in `folder`, for `seconds` at most. Gives the dev loss in bits."""
    from corpusal.engines.fairseq.compat import fairseq  # isort: skip
    from fairseq_cli import train

    from corpusal.engines.fairseq.network import new_shape

    options = new_shape(settings) | {
        "arch": "transformer",
        "dropout": settings.dropout,
        "criterion": "label_smoothed_cross_entropy",
        "label_smoothing": settings.label_smoothing,
        "optimizer": "adam",
        "adam_betas": "(0.9, 0.98)",
        "lr": settings.learning_rate,
        "lr_scheduler": "inverse_sqrt",
        "warmup_updates": settings.warmup_updates,
        "max_tokens": settings.batch_tokens,
        "update_freq": settings.batches_per_update,
        "max_update": settings.max_updates,
        "stop_time_hours": seconds / 3600,
        "validate_interval": 10**6,  # so, only at the end
        "no_save": True,
        "skip_invalid_size_inputs_valid_test": True,
        "max_source_positions": settings.max_length + 1,
        "max_target_positions": settings.max_length + 1,
    }
    losses, validate = [], train.validate

    def keep_loss(*arguments):
        losses.extend(validate(*arguments))
        return losses[-1:]

    with tempfile.TemporaryDirectory() as scratch, patch.object(train, "validate", keep_loss):
        both = {"train": data.pairs, "valid": data.dev}
        splits = {name: [side.to_list() for side in pairs] for name, pairs in both.items()}
        arguments = [*write_text(folder, scratch, **splits), f"--save-dir={scratch}"]
        for name, value in options.items():
            flag = "--" + name.replace("_", "-")
            arguments += [flag] * value if isinstance(value, bool) else [f"{flag}={value}"]
        parsed = fairseq.options.parse_args_and_arch(
            fairseq.options.get_training_parser(), arguments
        )
        train.main(fairseq.dataclass.utils.convert_namespace_to_omegaconf(parsed))
    return losses[-1]
