"""The default judge: rules settle copies and clear conflicts, and a trained model reads the rest.

Start from `judge.py`. Sentences and refusals are found as by the built-in judge. `grounding.py` has
the method for claims, and `marks.py` finds their unsupported words. `trained.py` asks the model:
`passages.py` and `inputs.py` choose what it reads, `encoding.py` turns that into tokens, and
`network.py` runs it on the files that `download.py` finds.

`named.py` is `local:NAME`, which runs another NLI model through `entailment.py`. It and
`embedder.py` need PyTorch, and find their files through `weights.py`.
"""
