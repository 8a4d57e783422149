"""`count`: CoNLL-U against the conllu package only reading, and raw text against spaCy only parsing.

`examples` is timed against `count`, on a search that has to read the whole corpus.

With LATENTSVO_BENCHMARK_COPIES=10, one more row counts that many copies of the whole corpus, each with rare words of
its own. They are written as .zst files in the runner's folder.
"""

import json
import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.harness import LATENTSVO, Clock, Peer, Row, Setup, run, same

_PEER_SENTENCES = 20_000
_RARE = 5


def rows(setup: Setup) -> Iterator[Row]:
    yield from _conllu_rows(setup)
    yield _examples_row(setup)
    yield _text_row(setup)
    if copies := int(os.environ.get("LATENTSVO_BENCHMARK_COPIES", 0)):
        yield from (_copies_row(setup, number) for number in sorted({1, max(1, copies // 3), copies}))


def _count_command(clock: Clock, setup: Setup, *arguments: object, repeat: int = 1) -> dict[str, Any]:
    """Time `latentsvo count`, and return what its manifest says."""
    with tempfile.TemporaryDirectory(dir=setup.folder) as output:
        clock.command(LATENTSVO, "count", *arguments, "-o", output, repeat=repeat)
        return dict(json.loads(Path(output, "manifest.json").read_bytes())["about"])


def _sentences(file: Path) -> Iterator[list[list[str]]]:
    """The fields of the word lines of each sentence."""
    words: list[list[str]] = []
    with file.open(encoding="utf-8") as lines:
        for line in lines:
            if line.partition("\t")[0].isdigit():
                words.append(line.split("\t"))
            elif words and not line.strip():
                yield words
                words = []


def _warm_up(setup: Setup) -> None:
    """Compile the kernels, as the first count after an installation does."""
    text = "".join("".join(map("\t".join, words)) + "\n" for words in islice(_sentences(setup.corpus_files()[0]), 99))
    files = [setup.cached(f"warm-up-{n}.conllu.gz", lambda path: _write(path, text.encode() * 3000)) for n in (1, 2)]
    with tempfile.TemporaryDirectory(dir=setup.folder) as output:
        run([LATENTSVO, "count", *files, "-o", output])


def _write(path: Path, text: bytes) -> None:
    from xopen import xopen

    with xopen(path, "wb", compresslevel=1, threads=0) as stream:
        stream.write(text)


def _conllu_rows(setup: Setup) -> Iterator[Row]:
    every = setup.corpus_files()
    files = every[: setup.pick(small=max(1, len(every) // 50), usual=max(1, len(every) // 5), large=len(every))]
    size = sum(file.stat().st_size for file in files)

    def command(clock: Clock) -> int:
        _warm_up(setup)
        return int(_count_command(clock, setup, *files, repeat=setup.pick(3, 3, 1))["tokens"])

    def python(clock: Clock) -> int:
        import latentsvo

        latentsvo.count(files[0])
        return int(clock.time(lambda: latentsvo.count(files)).about["tokens"])

    def peer(clock: Clock) -> int:
        import conllu

        def read() -> int:
            with files[0].open(encoding="utf-8") as stream:
                return sum(map(len, islice(conllu.parse_incr(stream), _PEER_SENTENCES)))

        sample = clock.time(read)
        tokens = sum(len(re.findall(rb"\n\d+\t", b"\n" + file.read_bytes())) for file in files)
        clock.seconds = (clock.seconds or 0) * tokens / sample
        return tokens

    peers = [Peer("conllu, only reading", peer, sample=f"{_PEER_SENTENCES:,} sentences, scaled by tokens")]
    work = f"{size / 1e6:,.0f} MB of CoNLL-U"
    yield Row(f"latentsvo count, {work}", command, peers, check=_same_tokens, target=setup.pick(None, 30, 30))
    if setup.size != "large":
        yield Row(f"latentsvo.count(), {work}", python, peers, check=_same_tokens)


def _examples_row(setup: Setup) -> Row:
    every = setup.corpus_files()
    files = every[: setup.pick(small=max(1, len(every) // 50), usual=max(1, len(every) // 5), large=len(every))]
    triple, repeat = ("he", "open", "door"), setup.pick(3, 3, 1)

    def ours(clock: Clock) -> int:
        _warm_up(setup)
        options = "--top", 10**9, "--format", "json"
        return len(json.loads(clock.command(LATENTSVO, "examples", *triple, *files, *options, repeat=repeat)))

    def count(clock: Clock) -> int:
        from latentsvo.corpus.inputs import list_triples

        _warm_up(setup)
        with tempfile.TemporaryDirectory(dir=setup.folder) as output:
            clock.command(LATENTSVO, "count", *files, "-o", output, repeat=repeat)
            return sum(row["count"] for row in list_triples(output).to_pylist() if tuple(row.values())[:3] == triple)

    work = f"latentsvo examples, all of a triple in {sum(file.stat().st_size for file in files) / 1e6:,.0f} MB"
    return Row(work, ours, [Peer("latentsvo count", count)], check=same, target=1)


def _same_tokens(ours: int, theirs: int) -> tuple[bool, str]:
    return same(ours, theirs)[0], f"{ours:,} tokens of {theirs:,}"


def _text_row(setup: Setup) -> Row:
    n_sentences = setup.pick(small=2_000, usual=24_000, large=60_000)

    def write_text(path: Path) -> None:
        """Made plain beforehand, so that the peer parses what we do."""
        from latentsvo.corpus.readers.passages import passages

        sentences = [
            " ".join(w[1] for w in words) for words in islice(_sentences(setup.corpus_files()[0]), n_sentences)
        ]
        paragraphs = (" ".join(sentences[i : i + 4]) for i in range(0, len(sentences), 4))
        path.write_text("\n\n".join(plain for each in paragraphs for plain in passages([each], bool)), "utf-8")

    def text() -> Path:
        return setup.cached(f"text-{n_sentences}.txt", write_text)

    def ours(clock: Clock) -> list[str]:
        _warm_up(setup)
        with tempfile.TemporaryDirectory(dir=setup.folder) as folder:
            _count_command(clock, setup, text(), "--keep-parse", Path(folder, "parse.conllu"))
            return _triples(Path(folder, "parse.conllu"))

    def peer(tuned: bool) -> Peer:
        def side(clock: Clock) -> list[str]:
            from latentsvo._base.environment import cores

            paragraphs = text().read_text("utf-8").split("\n\n")
            os.environ["OPENBLAS_NUM_THREADS"] = "1"  # there is a process for each core

            def parse() -> list[Any]:
                import spacy
                from thinc.api import use_ops

                with use_ops("numpy", use_blis=not tuned):
                    nlp = spacy.load("en_core_web_sm", exclude=["ner"])
                return list(nlp.pipe(paragraphs, n_process=cores(), batch_size=32 if tuned else None))

            docs = clock.time(parse)
            with tempfile.TemporaryDirectory(dir=setup.folder) as folder:
                Path(folder, "parse.conllu").write_text("".join(_conllu(docs)), "utf-8")
                return _triples(Path(folder, "parse.conllu"))

        name = "spaCy, BLAS and small batches" if tuned else "spaCy's nlp.pipe"
        return Peer(f"{name}, only parsing", side, shown_only=tuned)

    work = f"latentsvo count, raw text of {n_sentences:,} sentences"
    return Row(work, ours, [peer(tuned=False), peer(tuned=True)], check=_same_triples, target=setup.pick(None, 2, 2))


def _conllu(docs: list[Any]) -> Iterator[str]:
    for sentence in (sentence for doc in docs for sentence in doc.sents):
        for token in sentence:
            fields = [token.i - sentence.start + 1, token.text, token.lemma_, token.pos_, token.tag_, token.morph]
            yield "\t".join(map(str, [*fields, token.head.i - sentence.start + 1, token.dep_, "_", "_\n"]))
        yield "\n"


def _triples(parse: Path) -> list[str]:
    """Every occurrence of a triple."""
    lines = (line.rpartition("\t") for line in run([LATENTSVO, "triples", parse]).splitlines()[1:])
    return [triple for triple, _, count in lines for _ in range(int(count))]


def _same_triples(ours: list[str], theirs: list[str]) -> tuple[bool, str]:
    share = (Counter(ours) & Counter(theirs)).total() / max(len(ours), len(theirs))
    return share >= 0.99, f"{share:.2%} of {len(theirs):,} triples the same"


def _copies_row(setup: Setup, copies: int) -> Row:
    def ours(clock: Clock) -> tuple[int, int]:
        _warm_up(setup)
        total = int(os.environ["LATENTSVO_BENCHMARK_COPIES"])
        folder = setup.cached(f"copies-{total}", lambda path: _write_copies(setup.corpus_files(), path, total))
        about = _count_command(clock, setup, *(folder / str(copy) for copy in range(copies)))
        return about["tokens"], copies * int((folder / "tokens").read_text())

    work = f"latentsvo count, the corpus {copies} times over, .zst"
    return Row(work, ours, check=lambda tokens, _: _same_tokens(*tokens))


def _write_copies(files: list[Path], folder: Path, copies: int) -> None:
    """Copy the corpus. Lemmas that it has fewer than five times end in a letter of the copy, for up to 26 copies."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.compute as pc

    from latentsvo.corpus.readers.blocks import Block, padded
    from latentsvo.corpus.readers.conllu import read_conllu
    from latentsvo.counts.ranking import sum_by

    def lemma_counts(file: Path) -> pa.Table:
        tokens = read_conllu(Block(padded(file.read_bytes()), [(0, file, 0)]))
        return pa.table({"lemma": tokens.types["lemma"], "count": np.bincount(tokens.type_ids)})

    lemmas = sum_by(map(lemma_counts, files), ["lemma"])
    rare = lemmas.filter(pc.field("count") < _RARE)["lemma"].combine_chunks()
    for number, file in enumerate(files):
        text = np.frombuffer(file.read_bytes(), np.uint8)
        tabs = np.flatnonzero(text == ord("\t")).reshape(-1, 9)
        edges = pa.py_buffer((tabs[:, 1:3] + [1, 0]).astype(np.int32))
        stretches = pa.Array.from_buffers(pa.string(), 2 * len(tabs) - 1, [None, edges, pa.py_buffer(text)])
        ends = tabs[np.asarray(pc.is_in(stretches.take(np.arange(0, len(stretches), 2)), rare)), 2]
        marked = np.insert(text, ends, 0)
        for copy in range(copies):
            marked[ends + np.arange(len(ends))] = ord("a") + copy % 26
            (folder / str(copy)).mkdir(parents=True, exist_ok=True)
            _write(folder / str(copy) / f"{number}.conllu.zst", marked.tobytes())
    (folder / "tokens").write_text(str(pc.sum(lemmas["count"])))
