import json
import subprocess
import sys

import pytest

from corpusal import Project
from corpusal.errors import OverwriteError, UsageError

PAIRS = {'Say "{source}" twice.': "Di «{source}» dos veces.", "=1+1 is two": "=1+1 son dos"}
ASK = (
    "Translate this text from English to Portuguese (Brazil). Reply with the translation alone.\n\n"
)

LOAD = """
import json, sys
import datasets, tokenizers, transformers, trl

pieces = tokenizers.ByteLevelBPETokenizer()
pieces.train_from_iterator([], special_tokens=["</s>"], show_progress=False)
tokenizer = transformers.PreTrainedTokenizerFast(
    tokenizer_object=pieces._tokenizer, eos_token="</s>"
)
tokenizer.chat_template = "{% for m in messages %}[{{ m.role }}]{{ m.content }}</s>{% endfor %}"
found = {}
for shape in ("hf", "chat", "prompt-completion"):
    splits = datasets.load_dataset(shape + "-files")
    found[shape] = [{name: len(split) for name, split in splits.items()}, splits["train"][1]]
    if shape != "hf":
        config = transformers.GPT2Config(vocab_size=len(tokenizer), n_embd=8, n_layer=1, n_head=1)
        trainer = trl.SFTTrainer(
            transformers.GPT2LMHeadModel(config),
            trl.SFTConfig("out", max_steps=1, use_cpu=True, bf16=False, report_to=[]),
            train_dataset=splits["train"],
            processing_class=tokenizer,
        )
        assert trainer.train().training_loss > 0
        [labels] = trainer.data_collator([trainer.train_dataset[1]])["labels"].tolist()
        found[shape][1] = tokenizer.decode([n for n in labels if n >= 0])
json.dump(found, open("found.json", "w"))
"""


@pytest.fixture
def project(tmp_path, write, once):
    def make():
        project = Project.create(tmp_path / "project", source="en", target="pt-BR")
        project.add_labeled(write("l.en", PAIRS), write("l.pt", PAIRS.values()))
        project.add_dev(write("d.en", ["A dog barks."]), write("d.pt", ["Um cão late."]))
        tests = ["A cat sleeps.", "A bird sings.", "A cat sleeps."]
        project.add_test(
            write("t.en", tests), write("t.pt", ["Dorme.", "Canta.", "Dorme."]), name="Pets/2"
        )

    return once(make)


@pytest.mark.slow
def test_datasets_and_trl_load_them(project, tmp_path, monkeypatch):
    for shape in ("hf", "chat", "prompt-completion"):
        path = tmp_path / f"{shape}-files" / "train.jsonl"
        project.export(path, labeled=True, format=shape, with_held_out=True)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    run = subprocess.run([sys.executable, "-c", LOAD], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    sizes = {"train": 2, "validation": 1, "test": 3}
    assert json.loads((tmp_path / "found.json").read_text()) == {
        "hf": [sizes, {"translation": {"en": "=1+1 is two", "pt-BR": "=1+1 son dos"}}],
        "chat": [sizes, f"[user]{ASK}=1+1 is two</s>[assistant]=1+1 son dos</s>"],
        "prompt-completion": [sizes, "=1+1 son dos</s>"],
    }


def test_a_chat_has_the_engines_prompt(project, tmp_path):
    with (project.folder / "corpusal.toml").open("a") as settings:
        settings.write('\n[engine]\nprompt = "Into {target_language}: {source}"\nsystem = "Hi."\n')
    Project(project.folder).export(tmp_path / "a.jsonl", labeled=True, format="chat")
    assert json.loads((tmp_path / "a.jsonl").read_text().splitlines()[0]) == {
        "messages": [
            {"role": "system", "content": "Hi."},
            {"role": "user", "content": 'Into Portuguese (Brazil): Say "{source}" twice.'},
            {"role": "assistant", "content": "Di «{source}» dos veces."},
        ]
    }


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("train.en", "train.en train.pt-BR dev.en dev.pt-BR test-pets-2.en test-pets-2.pt-BR"),
        ("shop.tsv.gz", "shop.tsv.gz shop-dev.tsv.gz shop-test-pets-2.tsv.gz"),
        ("shop_train.tmx", "shop_train.tmx shop-dev.tmx shop-test-pets-2.tmx"),
    ],
)
def test_held_out_sets_get_a_file_each_in_any_format(name, written, project, tmp_path):
    files = project.export(tmp_path / "out" / name, labeled=True, with_held_out=True).files
    assert [file.name for file in files] == written.split()


def test_all_files_are_written_or_none(project, write, tmp_path):
    write("out/dev.jsonl", "mine")
    with pytest.raises(OverwriteError):
        project.export(tmp_path / "out/train.jsonl", labeled=True, format="hf", with_held_out=True)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["dev.jsonl"]
    with pytest.raises(UsageError, match="goes with --labeled"):
        project.export(tmp_path / "a.jsonl", format="chat")
    with pytest.raises(UsageError, match="is JSON Lines"):
        project.export(tmp_path / "a.tmx", labeled=True, format="chat")
