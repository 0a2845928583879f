"""What each kind of model adds and costs: ``python -m benchmarks.models wer|boost|speed``."""

import random
import time
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import cyclopts
import kaldialign

import asrlm
from asrlm.files import read_fields, write_text
from benchmarks.timing import ASRLM, print_table, processor, run
from benchmarks.workspace import DATA, DECODES, OLD_LM, WORDS, Workspace

app = cyclopts.App()
Space = Annotated[Workspace, cyclopts.Parameter(name="*")]

LISTS = DATA / "librispeech/nbest"
HUB = {
    "gpt2": "hf:openai-community/gpt2",
    "distilgpt2": "hf:distilbert/distilgpt2",
    "smollm2": "hf:HuggingFaceTB/SmolLM2-360M",
}
SYSTEMS = (
    "4-gram",
    "4-gram+laptop",
    "4-gram+laptop+wide",
    "4-gram+laptop+context",
    "4-gram+laptop+backward",
    "4-gram+laptop+both",
    "4-gram+laptop+gpt2",
    "4-gram+laptop+backward+both+context",
    "4-gram+laptop+backward+both+smollm2+context",
)
RARE_COUNT, DISTRACTORS = 20, 1000


def chapter(key: str) -> str:
    return key.rpartition("-")[0]


def inputs(space: Workspace, kind: str, part: str) -> tuple[Path, Path]:
    """The lattices or lists, and their references. Lists are tuned on a third of the chapters."""
    if kind == "lattices":
        return DECODES / part, DECODES / part / "text"
    sources = LISTS / f"{part}-other.nbest.tsv.gz", LISTS / f"{part}-other.text"
    if part == "test":
        return sources
    kept = set(sorted(set(map(chapter, asrlm.read_transcripts(sources[1]))))[::3])
    third = space.work / "third.tsv", space.work / "third.text"
    for source, path, tabs in zip(sources, third, (3, 1), strict=True):
        rows = (fields for _, fields in read_fields(source) if chapter(fields[0]) in kept)
        write_text(("\t".join([*row[:tabs], " ".join(row[tabs:])]) for row in rows), path)
    return third


def context_of(space: Workspace, references: Path) -> list[object]:
    keys = sorted(asrlm.read_transcripts(references))
    path = space.work / f"{references.parent.name}.{references.name}.map"
    write_text((f"{key} {chapter(key)}" for key in keys), path)
    return ["--context", path]


def model_options(space: Workspace, kind: str, names: list[str]) -> list[object]:
    options = ["--words", WORDS, "--old-lm", space.compiled(OLD_LM)] * (kind == "lattices")
    for name in names:
        if name == "4-gram":
            options += ["--lm", space.compiled(space.ngram())]
        elif name == "wide":
            options += ["--beam", 6]
        elif name != "context":
            options += ["--lm", HUB.get(name) or space.network(name)]
    return [*options, "--threads", 1]


def percent(references: Path, hypotheses: Path) -> float:
    return asrlm.word_errors(*map(asrlm.read_transcripts, (references, hypotheses))).percent


@app.command
def wer(kind: Literal["lattices", "lists"], *systems: str, space: Space = Workspace()) -> None:
    """Tune each system on dev, and time it on test with one thread."""
    (dev, dev_text), (test, test_text) = (inputs(space, kind, part) for part in ("dev", "test"))
    rows = []
    for system in systems or SYSTEMS:
        names, stem = system.split("+"), space.work / f"{kind}.{system}"
        settings, out = Path(f"{stem}.toml"), Path(f"{stem}.txt")
        on_dev, on_test = (
            context_of(space, text) * ("context" in names) for text in (dev_text, test_text)
        )
        options = model_options(space, kind, names)
        run([*ASRLM, "tune", dev, "--ref", dev_text, *options, *on_dev, "-o", settings])
        command = ["rescore", test, "--config", settings, *on_test, "--threads", 1, "-o", out]
        used, weights = run([*ASRLM, *command]), asrlm.read_settings(settings).weight
        shown = ", ".join(f"{weight:.2f}" for weight in weights)
        rows.append((system, shown, percent(test_text, out), used.cpu, round(used.megabytes)))
    print_table(("system", "weights", "test WER", "CPU s", "peak MB"), rows)


@app.command
def boost(*, space: Space = Workspace()) -> None:
    """List each set's rare reference words, among rare words that were not said."""
    corpus = asrlm.read_corpus(space.text())
    counts = Counter(dict(zip(corpus.vocabulary.words, corpus.counts.tolist(), strict=True)))
    decodable = [fields[0] for _, fields in read_fields(WORDS) if fields[0].isalpha()]
    rare = [word for word in decodable if counts[word] < RARE_COUNT]
    said, lists = {}, {part: space.work / f"{part}.boost" for part in ("dev", "test")}
    for part, path in lists.items():
        words = set().union(*asrlm.read_transcripts(DECODES / part / "text").values())
        said[part] = words.intersection(rare)
        unsaid = random.Random(0).sample([word for word in rare if word not in words], DISTRACTORS)
        write_text(sorted(said[part]) + unsaid, path)

    references, rows, others = asrlm.read_transcripts(DECODES / "test/text"), [], []
    listed = {fields[0] for _, fields in read_fields(lists["test"])}
    options = model_options(space, "lattices", ["4-gram", "laptop"])
    settings, out = space.work / "boost.toml", space.work / "out"
    for boosted in (False, True):
        on_dev, on_test = (["--boost", path] * boosted for path in lists.values())
        tuning = ["tune", DECODES / "dev", "--ref", DECODES / "dev/text", *options, *on_dev]
        run([*ASRLM, *tuning, "-o", settings])
        run([*ASRLM, "rescore", DECODES / "test", "--config", settings, *on_test, "-o", out])
        found = asrlm.read_transcripts(out)
        aligned = {key: kaldialign.align(references[key], found[key], "*") for key in references}
        of_rare = [a == b for pairs in aligned.values() for a, b in pairs if a in listed]
        # Each place where a listed word was said is left out. A false alarm counts as an error.
        others.append(
            {
                k: [b for a, b in pairs if a not in listed and b != "*"]
                for k, pairs in aligned.items()
            }
        )
        rest = {key: [w for w in words if w not in listed] for key, words in references.items()}
        weight = asrlm.read_settings(settings).boost_weight * boosted
        errors = asrlm.word_errors(references, found), asrlm.word_errors(rest, others[-1])
        rows.append((weight, f"{sum(of_rare)} of {len(of_rare)}", *(own.percent for own in errors)))
    print_table(("boost weight", "listed words found", "WER", "WER of the other words"), rows)
    print("the other words:", asrlm.compare_systems(rest, *others))


@app.command
def speed(model: str = "distilgpt2", *, count: int = 100, batch: int = 32) -> None:
    """Score lists as a tree, and as padded batches of hypotheses that are sorted by length."""
    import torch
    import transformers

    rows = [fields for _, fields in read_fields(LISTS / "test-other.nbest.tsv.gz")]
    keys = set(random.Random(0).sample(sorted({row[0] for row in rows}), count))
    lists = {key: [(" ".join(r[3:]), 0.0) for r in rows if r[0] == key] for key in sorted(keys)}
    texts = [text for own in lists.values() for text, _ in own]
    rescorer = asrlm.Rescorer(asrlm.RescoreOptions(lm=HUB[model], lm_scale=1, device="cpu"))
    name = HUB[model].removeprefix("hf:")
    network = transformers.AutoModelForCausalLM.from_pretrained(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    tokenizer.pad_token = end = tokenizer.eos_token

    @torch.inference_mode()
    def padded() -> dict[str, float]:
        ordered, scores = sorted(texts, key=lambda text: len(tokenizer.encode(text))), {}
        for start in range(0, len(ordered), batch):
            own = ordered[start : start + batch]
            coded = tokenizer([end + text + end for text in own], padding=True, return_tensors="pt")
            ids, mask = coded["input_ids"], coded["attention_mask"]
            logits = network(ids[:, :-1], attention_mask=mask[:, :-1], use_cache=False).logits
            each = logits.log_softmax(2).gather(2, ids[:, 1:, None])[..., 0] * mask[:, 1:]
            scores |= dict(zip(own, each.double().sum(1).tolist(), strict=True))
        return scores

    def tree() -> dict[str, float]:
        return dict(pair for ranked in rescorer.rerank(lists.values()) for pair in ranked)

    rescorer.rerank_one([("the first run may compile", 0.0)])
    seconds, results = [], []
    for way in (padded, tree):
        started = time.perf_counter()
        results.append(way())
        seconds.append(time.perf_counter() - started)
    gap = max(abs(results[0][text] - results[1][text]) for text in texts)
    header = "model", "hypotheses", "padded s", "asrlm s", "speed-up", "largest difference"
    print_table(header, [(model, len(texts), *seconds, seconds[0] / seconds[1], f"{gap:.1e}")])


if __name__ == "__main__":
    print(processor(), end="\n\n")
    app()
