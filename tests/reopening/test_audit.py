import pytest

from agentguard.reopening import Record

FIGURES = ("rules", "pairs", "compressed_inputs", "ambiguous_inputs", "minimum_errors")


@pytest.mark.parametrize(("premises", "figures"), [(3, [20, 160, 72, 18, 24]), (4, [168, 2688, 272, 110, 558])])
def test_the_audit_enumerates_the_published_figures(cli, premises, figures):
    result = cli("reopening", "audit", "--premises", premises, "--json").json
    assert [result[key] for key in FIGURES] == figures
    states = {name: "supported" if name in result["example"]["supported"] else "withdrawn" for name in "pqrs"}
    pair = [
        Record(premises=states, grounds=result["example"][key], coverage="partial") for key in ("excludes", "reopens")
    ]
    assert [bool(each.assess().remaining_support_sets) for each in pair] == [True, False]
