"""The record of what broke, what was changed to mend it, and what proves that the change worked.

Everything here is stored as receipts (`agentguard.receipts`), and rebuilt from them when it is read.

A change is one edit to one card, trigger or other file. It passes through these modules in order:

    proposals   records the failure and the edit (with `targets`, `edits` and `candidates`)
    decisions   scores it and decides (with `evaluators`, `labelled_replay`, `held_out` and `overlap`)
    installs    puts it in force, or rolls it back
    changes     reads it back from its receipts; `progress` says how far it has come

A case is one problem and its repair, which may be made of changes:

    casework        opens and corrects it; `cases` reads it back
    observer        has it reviewed
    validation      marks it validated
    consolidation   drafts a card from it
    publishing      writes its public fields to a board (with `public` and `screening`)

`integrity` verifies and prunes the chain, `janitor` lists what needs repair, and `proof` answers `status` and `watch`.
"""
