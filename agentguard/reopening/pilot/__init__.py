"""The handoff experiment: after a correction, can a model tell from prose or from structure whether to look again?"""

PROTOCOL = "hayosoai-reopening-pilot-supplement-0.1.0"
