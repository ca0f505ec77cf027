"""The decoder-only engine beside plain transformers: speed against batched `generate`, and scores.

    python benchmarks/decoder_only.py DATA/multi30k/val.en.gz [--sentences 64]

Both sides run on one core in float32, with the same prompt and the same limit on length.
"""

import argparse
import tempfile
import time
from pathlib import Path

import polars as pl
import torch
import transformers

from corpusal.engines import TrainingData, make_engine
from corpusal.formats import read_lines
from corpusal.text.prompts import Prompt


class Plain:
    def __init__(self, name: str) -> None:
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name, padding_side="left")
        self.model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)

    @torch.no_grad()
    def translate(
        self, sources: dict[str, int], batch_size: int
    ) -> dict[str, tuple[list[int], list[int]]]:
        """The prompt's ids and the translation's, by source. `sources` has each one's limit."""
        tokenizer, end, found = self.tokenizer, self.tokenizer.eos_token_id, {}
        ordered = sorted(sources, key=lambda source: -len(tokenizer.tokenize(source)))
        for start in range(0, len(ordered), batch_size):
            batch = ordered[start : start + batch_size]
            limits = [sources[source] for source in batch]
            chats = [Prompt("en", "fr").messages(source) for source in batch]
            given = tokenizer.apply_chat_template(
                chats, add_generation_prompt=True, padding=True, return_tensors="pt"
            )
            output = self.model.generate(**given, do_sample=False, max_new_tokens=max(limits))
            for row, (source, limit) in enumerate(zip(batch, limits, strict=True)):
                x = given["input_ids"][row][given["attention_mask"][row] == 1].tolist()
                y = [*output[row, given["input_ids"].shape[1] :][:limit].tolist(), end]
                found[source] = x, y[: y.index(end) + 1]
        return found

    @torch.no_grad()
    def least_confidence(self, x: list[int], y: list[int]) -> float:
        return float(
            self.model(torch.tensor([x + y]), labels=torch.tensor([[-100] * len(x) + y])).loss
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--sentences", type=int, default=64)
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[16, 64])
    args = parser.parse_args()
    sources = read_lines(args.sources)[: args.sentences]

    engine = make_engine({"name": "huggingface", "model": args.model}, "en", "fr")
    engine = engine.with_defaults(pairs=0, gpus=0)
    with tempfile.TemporaryDirectory() as folder:
        nothing = pl.DataFrame(schema={"source": pl.String, "target": pl.String})
        engine.train(TrainingData(nothing), Path(folder), Path(folder), 1)
        translator = engine.load(Path(folder))
    started = time.process_time()
    ours = [best for [best] in translator.translate(sources)]
    seconds = time.process_time() - started
    print(f"corpusal, with lc: {seconds:.1f} s", flush=True)

    encoded = translator._network.sources(sources)
    limits = {source: each.limit for source, each in zip(sources, encoded, strict=True)}
    plain = Plain(args.model)
    for size in args.batch_sizes:
        started = time.process_time()
        theirs = plain.translate(limits, size)
        taken = time.process_time() - started
        print(f"generate, {size} a batch: {taken:.1f} s, {taken / seconds:.2f} times as long")

    gaps = [
        abs(plain.least_confidence(x, y) + best.log_prob / best.length)
        for best, (x, y) in zip(ours, map(theirs.get, sources), strict=True)
        if best.text == " ".join(plain.tokenizer.decode(y, skip_special_tokens=True).split())
    ]
    print(f"{len(gaps)} of {len(ours)} translations are equal; lc differs by up to {max(gaps):.1e}")


if __name__ == "__main__":
    main()
