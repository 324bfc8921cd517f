import pytest

from agentguard.privacy import Screen, mask
from agentguard.testing import Chat

# The networks' published test numbers.
NUMBERS = [
    "4111111111111111",
    "4242 4242 4242 4242",
    "5555-5555-5555-4444",
    "2223 0031 2200 3222",
    "3782 822463 10005",
    "378282246310005",
    "3056 930902 5904",
    "6011\u00a01111\u00a01111\u00a01117",
    "3530111333300000",
    "4111 - 1111 - 1111 - 1111",
    "4111\u20131111\u20131111\u20131111",
    "3782  822463  10005",
    "6205 5000 0000 0000 004",
]


@pytest.mark.parametrize("number", NUMBERS)
@pytest.mark.parametrize("text", ["{}", "My card is {}.", '{{"card":"{}"}}', "Use {} 12/29 737", "Order 2024 {}, ok"])
def test_a_card_number_is_masked(number, text):
    assert mask(text.format(number)) == text.format("[secret]")


@pytest.mark.parametrize(
    "text",
    [
        "4111 1111 1111 1112",
        "at 1703500000000 ms",
        "pi is about 0.4111111111111111",
        "4111111111111111.25",
        "order_4111111111111111",
        "41111111111111110000111",
        "2019 2020 2021 2022",
        "ending in 4242",
    ],
)
def test_other_numbers_are_left(text):
    assert mask(text) == text


def test_it_is_a_finding_as_text_or_as_a_number():
    found = Screen().findings({"text": f"{NUMBERS[0]} {NUMBERS[1]}", "number": int(NUMBERS[0])})
    assert [(each.field, each.detail) for each in found] == [("text", "card number"), ("number", "card number")]


def test_it_reaches_no_file(tmp_path):
    chat = Chat(tmp_path, live=True, rules=["Never deploy."])
    said = chat.say(f"Never charge my card {NUMBERS[1]}.", speech=True)
    chat.refine(said, f"Never charge the card {NUMBERS[1]}.")
    chat.reply(f"I will leave {NUMBERS[1]} alone. Shall I go on?")
    chat.call("charge", card=NUMBERS[1])
    assert chat.guards.locks("test")
    assert [path.name for path in tmp_path.rglob("*.json*") if "4242 4242" in path.read_text()] == []
