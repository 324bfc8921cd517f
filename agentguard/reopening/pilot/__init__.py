"""The handoff experiment: after a correction, can a model tell from prose or from structure whether to look again?

A study goes through these modules in order:

    generator    makes the instances from a seed, with the random numbers of `stream`
    conditions   words each instance in the five ways that are compared
    study        seals the instances and their answer key by hash
    model_lock   fixes the model and its settings
    calls        calls the model and logs each call; `outputs` reads what came back
    results      scores the outputs against the key, by `metrics`

A seal hashes the source of generator.py and stream.py, so neither may change, nor lose a name that it imports.
"""

PROTOCOL = "hayosoai-reopening-pilot-supplement-0.1.0"
