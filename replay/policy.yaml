# What `agentguard replay --gate` and `agentguard install` ask of a card. null turns a rule off.
format: 1

# A card that blocks or holds calls is judged on those stops alone, here and below. Locks taken do not count.
max_fires_per_day: 5
max_stops_per_1000_calls: null
max_machine_fires: 0

# Passes when the whole 95% interval is at or above this, and fails when all of it is below.
min_precision: 0.5

# The least evidence. With less, the verdict is unknown.
min_labels: 10
min_days: 7

# Labelled fires on which the card could have helped. For the challenge card, that is wrong pushback.
min_helpful: 1

# Rules for one card or trigger, by name, replace those above:
# cards:
#   constraint_lock: {max_stops_per_1000_calls: 1}
