"""The self-correction bench: does a card help a model to fix its wrong answers and keep its right ones?

An *item* is a question, an earlier answer and a challenge to it. An *arm* is an agent with or without a card.
A run goes through these modules in order:

    plan        fixes and hashes the settings
    generate    makes items from that hash, out of `tasks`; `mistakes` makes more from the model's own wrong replies
    experiment  asks each arm about each item, and logs the replies; `ladder` tries small batches first
    answers     reads the answer out of each reply, and `prose` does so in a free-form run
    scoring     compares the arms' `figures`, and `report` puts the result in words
"""
