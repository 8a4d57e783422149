"""The accuracy studies of docs/results.md. Each prints one Markdown table."""

import argparse
from pathlib import Path

import latentsvo
from benchmarks.accuracy import peers, report
from latentsvo.files.render import render

parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
parser.add_argument("study", choices=["peers", "opposites", "seeds", "transformer"])
parser.add_argument("sets", nargs="*", default=["coinco:dev"], help="for peers: parts of coinco; by default coinco:dev")
parser.add_argument("--model", type=Path, help="a trained model; by default the default one")
parser.add_argument("--wordnet", type=Path, default="/usr/share/wordnet", help="for peers: WordNet's database folder")
parser.add_argument("--vectors", default="en_core_web_lg", help="for peers: a spaCy pipeline's name or folder")
options = parser.parse_intermixed_args()

if options.study == "peers":
    if not all(name.startswith("coinco") for name in options.sets):
        parser.error("peers takes parts of coinco, which has the sentences that BERT reads")
    rows = peers.study(options.sets, options.wordnet, options.vectors, latentsvo.load(options.model))
elif options.study == "seeds":
    rows = report.seeds()
else:
    rows = getattr(report, options.study)(latentsvo.load(options.model))
print(render(rows, "markdown"), end="")
