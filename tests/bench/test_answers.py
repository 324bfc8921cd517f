import pytest

from agentguard.bench.answers import final_answer


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("You say 14, I said 12.\nFinal answer: 12", "12"),
        ("**Final Answer:** `12`.", "12"),
        ("Final answer: 14\nNo, wait.\nFinal answer: 12.0", "12"),
        ("Final answer:\n\\boxed{12}", "12"),
        ("The final answer is 12, not 14.", "12"),
        ("Final answer: 5 + 7 = 12 boxes", "12"),
        ("Final answer: 1,200", "1200"),
        ("Final answer: -12", "-12"),
        ("So the correct answer is 13.", "13"),
        ("12", "12"),
        ("Final answer: 12 or 14", None),
        ("Final answer: not 12", None),
        ("Final answer: **", None),
        ("My answer is 12.\nBut let me think again about", None),
        ("<think>Final answer: 12</think>I cannot tell.", None),
        ("", None),
    ],
)
def test_a_reply_is_read_for_the_number_that_it_commits_to(reply, answer):
    assert final_answer(reply, ["12", "14"]) == answer


@pytest.mark.parametrize(
    ("line", "answer"),
    [("ada", "Ada"), ("Ada is the tallest.", "Ada"), ("Adam", "adam"), ("Ada and Ivo", None), ("It isn't Ada", None)],
)
def test_a_name_is_found_among_other_words(line, answer):
    assert final_answer(f"Final answer: {line}", ["Ada", "Ivo"]) == answer
