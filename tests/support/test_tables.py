import pytest

from agentguard.support.tables import find_header, rows_below


def table(text, **options):
    lines, errors = text.splitlines(keepends=True), []
    header = find_header(lines, lambda row: "name" in row.cells)
    return header, list(rows_below(header, lines, errors.append, **options)), errors


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("above", ["", "sep=;\n", "Our fleet, in May\n\n", '"An open quote\n', '"Two\nlines",\n'])
def test_the_header_is_found_under_any_title_and_gives_the_delimiter(above, delimiter):
    header, rows, errors = table(above + '"port","name"\n80,falcon\n'.replace(",", delimiter))
    assert (header.cells, header.delimiter, errors) == (["port", "name"], delimiter, [])
    assert rows == [(above.count("\n") + 2, ["80", "falcon"])]


def test_a_column_name_may_run_over_two_lines():
    header, rows, _ = table('"port\n(TCP)",name\n80,falcon\n')
    assert (header.cells, rows) == (["port\n(TCP)", "name"], [(3, ["80", "falcon"])])


def test_blank_rows_and_repeated_headers_are_left_out_and_a_row_has_its_first_line():
    _, rows, _ = table('name,note\n\n , \nName,NOTE\nfalcon,"a\nb"\nhawk,c\n')
    assert rows == [(5, ["falcon", "a\nb"]), (7, ["hawk", "c"])]


def test_bad_quoting_is_reported_with_its_lines_and_reading_goes_on():
    text = 'name\n"fal\ncon" x\nhawk\n'
    _, rows, [error] = table(text)
    assert (rows, error.line, error.last_line) == ([(4, ["hawk"])], 2, 3)
    assert table(text, strict=False)[2] == []


def test_there_may_be_no_header():
    assert find_header(["a,b\n", ""], lambda row: "name" in row.cells) is None
