"""The built-in guards. A card's `kind` picks one; each is imported only when a card needs it."""

# Each kind's class, as `module:Class`. A card may give such a path as its `kind` too.
KINDS = {
    "advice": "agentguard.guards.advice:Advice",
    "brevity": "agentguard.guards.brevity:Brevity",
    "completion": "agentguard.guards.completion:Completion",
    "constraint_lock": "agentguard.guards.locks:ConstraintLock",
    "diagnosis": "agentguard.guards.diagnosis:Diagnosis",
    "ledger_eligibility": "agentguard.guards.eligibility:LedgerEligibility",
    "path_boundary": "agentguard.guards.path_boundary:PathBoundary",
    "payload_limit": "agentguard.guards.payload_limit:PayloadLimit",
    "registry_grounding": "agentguard.guards.grounding:RegistryGrounding",
    "reopening": "agentguard.guards.reopening:Reopening",
    "rules": "agentguard.guards.rules:Rules",
}
