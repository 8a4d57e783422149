"""The accuracy studies of docs/results.md. Each prints one Markdown table."""

import argparse
from pathlib import Path

import latentsvo
from benchmarks.accuracy import development, peers, report
from latentsvo.files.render import render

parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
parser.add_argument("study", choices=["dev", "ablation", "curve", "seeds", "transformer", "peers"])
parser.add_argument("sets", nargs="*", default=["coinco:dev"], help="for peers: parts of coinco; by default coinco:dev")
parser.add_argument(
    "--model", type=Path, action="append", help="a trained model, or for seeds several; by default they are trained"
)
parser.add_argument("--corpus", type=Path, help="for curve: a folder of .conllu files")
parser.add_argument("--files", type=int, nargs="+", default=[5, 10, 25, 50], help="for curve: how many of them")
parser.add_argument("--wordnet", type=Path, default="/usr/share/wordnet", help="for peers: WordNet's database folder")
parser.add_argument("--vectors", default="en_core_web_lg", help="for peers: a spaCy pipeline's name or folder")
options = parser.parse_intermixed_args()

if options.study == "curve":
    if not options.corpus:
        parser.error("curve needs --corpus")
    rows = development.curve(sorted(options.corpus.glob("*.conllu")), options.files)
elif options.study == "peers":
    if not all(name.startswith("coinco") for name in options.sets):
        parser.error("peers takes parts of coinco, which has the sentences that BERT reads")
    model = latentsvo.load(options.model[0]) if options.model else None
    rows = peers.study(options.sets, options.wordnet, options.vectors, model)
elif options.study == "seeds":
    trained = (latentsvo.train(methods=["additive", "latent", "sense"], seed=seed) for seed in range(5))
    rows = report.seeds(map(latentsvo.load, options.model) if options.model else trained)
else:
    study = {"dev": development.dev, "ablation": development.ablation, "transformer": report.transformer}[options.study]
    rows = study(latentsvo.load(*(options.model or [])[:1]))
print(render(rows, "markdown"), end="")
