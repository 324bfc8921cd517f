from pathlib import Path

RESPONDERS = Path(__file__).with_name("responders.py")


def pair(ratio):
    return ratio["numerator"], ratio["denominator"]
