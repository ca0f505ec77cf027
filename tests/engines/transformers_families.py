"""Small untrained models with the real classes, tokenizers and special tokens of each family."""

import json

import sentencepiece
import tokenizers
import torch
import transformers

PREFIXES = {
    "en_to_fr": "translate English to French: ",
    "fr_to_en": "translate French to English: ",
}
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]


CHAT = (
    "<s>{% for m in messages %}<turn>{{ m.role }}\n{{ m.content | trim }}<end>\n{% endfor %}"
    "{% if add_generation_prompt %}<turn>assistant\n{% endif %}"
)


def save(family, words, folder):
    if family in ("llama", "gpt2"):
        return save_decoder_only(family, words, folder)
    lines = [*words, *PREFIXES.values()] * 3
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_prefix=str(folder / "spm"),
        model_type="bpe",
        vocab_size=170,
        hard_vocab_limit=False,
        character_coverage=1.0,
        minloglevel=2,
        num_threads=1,
    )
    spm = str(folder / "spm.model")
    model = sentencepiece.SentencePieceProcessor(spm)
    pieces = [model.id_to_piece(n) for n in range(3, len(model))]
    torch.manual_seed(0)
    tokenizer, config = globals()[family](pieces, spm, folder)
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder)
    return tokenizer.save_pretrained(folder)


def save_decoder_only(family, words, folder):
    """Llama has a chat template whose turns end in a token of their own; GPT-2 has none."""
    pieces = tokenizers.ByteLevelBPETokenizer()
    text = [" ".join(words), *words, "system user assistant Translate this text English French"]
    special = ["<s>", "</s>", "<turn>", "<end>"]
    pieces.train_from_iterator(
        text * 3, vocab_size=450, special_tokens=special, show_progress=False
    )
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=pieces._tokenizer, bos_token="<s>", eos_token="</s>"
    )
    ids = {"vocab_size": len(tokenizer), "bos_token_id": 0, "eos_token_id": 1}
    if family == "llama":
        tokenizer.chat_template = CHAT
        sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2}
        config = transformers.LlamaConfig(
            **ids, **sizes, num_attention_heads=2, initializer_range=0.2
        )
    else:
        config = transformers.GPT2Config(
            **ids, n_embd=32, n_layer=2, n_head=2, initializer_range=0.2
        )
    torch.manual_seed(0)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return tokenizer.save_pretrained(folder)


def t5(pieces, spm, folder):
    vocabulary = [(piece, -1.0) for piece in ["<pad>", "</s>", "<unk>", *pieces]]
    tokenizer = transformers.T5Tokenizer(vocab=vocabulary, extra_ids=0)
    tokenizer.add_special_tokens({"extra_special_tokens": ["<2fr>"]})
    tasks = {f"translation_{way}": {"prefix": prefix} for way, prefix in PREFIXES.items()}
    sizes = {"d_model": 32, "d_kv": 16, "d_ff": 32, "num_layers": 2, "num_heads": 2}
    return tokenizer, transformers.T5Config(
        vocab_size=len(tokenizer), decoder_start_token_id=0, task_specific_params=tasks, **sizes
    )


def marian(pieces, spm, folder):
    vocabulary = vocabulary_file(["</s>", "<unk>", ">>spa<<", ">>fra<<", *pieces, "<pad>"], folder)
    tokenizer = transformers.MarianTokenizer(spm, spm, vocabulary)
    pad = tokenizer.pad_token_id
    ids = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0}
    return tokenizer, transformers.MarianConfig(**bart_sizes(len(tokenizer)), **ids)


def m2m100(pieces, spm, folder):
    tokenizer = transformers.M2M100Tokenizer(vocabulary_file(SPECIAL + pieces, folder), spm)
    return tokenizer, transformers.M2M100Config(**bart_sizes(len(SPECIAL + pieces) + 108))


def nllb(pieces, spm, folder):
    letters = [piece for piece in pieces if len(piece) == 1]
    vocabulary = {piece: n for n, piece in enumerate(SPECIAL + letters)}
    tokenizer = transformers.NllbTokenizer(vocab=vocabulary, merges=[])
    return tokenizer, transformers.M2M100Config(**bart_sizes(len(tokenizer)))


def mbart50(pieces, spm, folder):
    vocabulary = [(piece, -1.0) for piece in ["<unk>", "<s>", "</s>", *pieces]]
    tokenizer = transformers.MBart50Tokenizer(vocab=vocabulary)
    sizes = bart_sizes(len(tokenizer))
    return tokenizer, transformers.MBartConfig(decoder_start_token_id=2, **sizes)


def vocabulary_file(pieces, folder):
    (folder / "vocab.json").write_text(json.dumps({piece: n for n, piece in enumerate(pieces)}))
    return str(folder / "vocab.json")


def bart_sizes(vocabulary):
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 32}
    halves = {f"{half}_{key}": sizes[key] for half in ("encoder", "decoder") for key in sizes}
    return halves | {"d_model": 32, "vocab_size": vocabulary, "init_std": 0.2}
