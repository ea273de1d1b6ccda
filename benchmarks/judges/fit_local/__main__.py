"""Trains the local judge, and writes its graph and weights into the package.

It takes about an hour on two cores with bfloat16, and needs `pip install torch onnx onnxscript`.
Another processor gives slightly different weights. Raise the judge's version afterwards.
"""

import random

import torch
from tqdm import tqdm

from benchmarks.judges.fit_local.examples import epoch
from benchmarks.judges.fit_local.export import write_graph, write_weights
from benchmarks.judges.fit_local.network import Network
from benchmarks.judges.fit_local.training import auroc, evaluate, train
from doryang.judges.local.download import VOCABULARY, WEIGHTS, model_folder
from doryang.judges.local.encoding import Encoder
from doryang.judges.local.network import GRAPH, TUNING

EPOCHS = 2


def main() -> None:
    torch.manual_seed(0)
    folder = model_folder()
    encoder, network = Encoder(folder / VOCABULARY), Network(folder / WEIGHTS)
    groups = []
    for seed in range(EPOCHS):
        drawn = [group for each in epoch(encoder, seed).values() for group in each]
        groups += random.Random(seed).sample(drawn, len(drawn))
    with tqdm(total=1, bar_format="{l_bar}{bar}| {remaining}") as bar:
        for done in train(network, groups):
            bar.update(done - bar.n)
    write_weights(network, TUNING)
    write_graph(network, GRAPH)
    for name, examples in epoch(encoder, 0, development=True).items():
        found = evaluate(network, examples)
        print(name, *(f"{output} {auroc(pairs):.3f}" for output, pairs in found.items()), sep="  ")


if __name__ == "__main__":
    main()
