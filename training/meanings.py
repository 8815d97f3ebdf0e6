"""Writes the improviser's meanings.json, from the model all-MiniLM-L6-v2: python -m training.meanings

Each word gets a sort and a vector of bits. The vectors of words with near meanings differ in few bits.
"""

import tomllib
from collections import Counter

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

from bedrock_sim.improviser.words import split, stem

from .cases import EXAMPLES, FOLDER, IMPROVISER

MODEL = "Xenova/all-MiniLM-L6-v2"
BITS = 192
COMMON = 15_000  # the model's words up to this place are used, beside those of the examples
Rows = NDArray[np.float64]


def known_words(tokenizer: Tokenizer) -> dict[str, str]:
    """Each word that the examples repeat stands for itself, and the commonest word of a stem stands for the stem."""
    counts = Counter(word for path in EXAMPLES for word in split(path.read_text("utf-8")))
    repeated = [word for word, count in counts.most_common() if count > 1]
    places = tokenizer.get_vocab()
    words = repeated + sorted(places, key=places.__getitem__)[:COMMON]
    words = [word for word in words if word.isascii() and word.isalpha() and len(word) > 2]
    return {stem(word): word for word in reversed(words)} | {word: word for word in words if counts[word] > 1}


def embed(words: list[str], tokenizer: Tokenizer, model: InferenceSession) -> Rows:
    rows = []
    for word in words:
        ids = np.array([tokenizer.encode(word).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        rows.append(model.run(None, inputs)[0][0].mean(axis=0))
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def main() -> None:
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    model = InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    words = known_words(tokenizer)
    rows = embed([*words.values()], tokenizer, model)
    mean = rows.mean(axis=0)
    rows -= mean

    # Ridge regression from a word's embedding to its sort.
    table = tomllib.loads((FOLDER / "sorts.toml").read_text("utf-8"))
    lists = [text.split() for text in table.values()]
    samples = embed([word for found in lists for word in found], tokenizer, model) - mean
    answers = np.repeat(np.eye(len(lists)), [*map(len, lists)], axis=0)
    weights = np.linalg.solve(samples.T @ samples + np.eye(len(mean)), samples.T @ answers)
    sorts = np.array([*table])[(rows @ weights).argmax(axis=1)]

    vectors = rows @ np.linalg.svd(rows, full_matrices=False).Vh[:BITS].T
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(BITS, BITS))).Q  # so that each bit says as much
    bits = [int.from_bytes(row.tobytes()) for row in np.packbits(vectors @ rotation > 0, axis=1)]

    meanings = zip(words, sorts, bits, strict=True)
    lines = sorted(f'"{word}":"{sort} {vector:x}"' for word, sort, vector in meanings)
    (IMPROVISER / "meanings.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
    print(f"Wrote the meanings of {len(lines)} words")


if __name__ == "__main__":
    main()
