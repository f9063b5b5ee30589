from datetime import date, datetime, time, timedelta
from decimal import Decimal

import openpyxl

from tests.e2e.formats.samples import as_openpyxl, saved, zip_of
from tests.e2e.steps import apply, definition, load, refusal, rows_of, types_of


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def test_the_first_visible_sheet_with_values_is_read_unless_one_is_chosen(weir):
    book = workbook(Empty=[], Old=[["v"], [1]], Sales=[["v"], [2]], Costs=[["v"], [3]])
    book["Old"].sheet_state = "hidden"
    content = saved(book)
    first = load(weir, content)
    assert rows_of(weir, first) == [(2,)]
    assert 'read the sheet "Sales", and not "Costs"' in first["warnings"][0]
    assert load(weir, content, "--sheet", "costs")["warnings"] == []
    assert rows_of(weir, load(weir, content, "--sheet", 2)) == [(1,), (2,), (3,)]
    assert '"Sales"' in refusal(weir, content, "--sheet", "Sails")
    by_index = {"source": {"fileAttributes": {"xlsAttributes": {"worksheet": 3}}}}
    apply(weir, definition("u") | by_index)
    assert rows_of(weir, load(weir, content, name="u")) == [(3,)]


def test_a_table_is_found_below_a_title_and_beside_a_margin(weir):
    rows = [["Report"], [], [None, "Id", "Qty"], [None, 1, 5], [], [None, 2, "many"]]
    result = load(weir, saved(workbook(S=rows[:4])))
    assert (types_of(result), rows_of(weir, result)) == (
        {"id": "bigint", "qty": "bigint"},
        [(1, 5)],
    )
    assert "Report" in result["warnings"][0]
    assert refusal(weir, saved(workbook(S=rows))).startswith('t.csv row 6, column qty: "many"')


def test_a_cell_is_read_as_its_format_shows_it(weir):
    values = [501, 129.99, time(8, 30), timedelta(hours=30), 0.1 + 0.2, date(1900, 1, 1), 7]
    book = workbook(S=[list("abcdefg"), values])
    for cell, code in {"A2": "00000", "B2": '"$"#,##0.00', "G2": '[Red]0 "days"'}.items():
        book["S"][cell].number_format = code
    assert rows_of(weir, load(weir, saved(book), "--type", "e=decimal(3,2)")) == [
        ("00501", Decimal("129.99"), "08:30:00", "30:00:00", Decimal("0.30"), date(1900, 1, 1), 7)
    ]


def test_merged_cells_are_reported_and_a_formula_needs_its_result(weir):
    book = workbook(S=[["a", "b"], ["x", "=1+1"], [None, 3]])
    book["S"].merge_cells("A2:A3")
    assert "no stored result, such as B2" in refusal(weir, saved(book))
    book["S"]["B2"] = 2
    (merged,) = load(weir, saved(book))["warnings"]
    assert "merged cells, such as A2:A3" in merged


def test_other_documents_and_broken_workbooks_are_refused(weir):
    assert "cut short" in refusal(weir, as_openpyxl(["a"], [[1]])[:-40])
    assert "cut short" in refusal(weir, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
    assert "not xlsx" in refusal(weir, zip_of({"META-INF/manifest.xml": "", "content.xml": ""}))
    entities = '<!DOCTYPE w [<!ENTITY a "b">]><w>&a;</w>'
    assert "document type" in refusal(weir, zip_of({"xl/workbook.xml": entities}))


def test_date_serials_in_text_are_reported_and_can_be_read(weir):
    content = "id,order_date,paid_at,salary\n1,45322,45322.75,45000\n"
    warnings = load(weir, content, name="plain")["warnings"]
    assert [warning.split()[1] for warning in warnings] == ["order_date", "paid_at"]
    assert "--date-serials 1900" in refusal(weir, content, "--type", "order_date=date")
    assert rows_of(weir, load(weir, content, "--date-serials", "1900")) == [
        (1, date(2024, 1, 31), datetime(2024, 1, 31, 18), 45000)
    ]


def test_amounts_in_several_currencies_are_reported_and_can_be_read(weir):
    content = 'id,price\n1,€129.99\n2,"-$1,200.50"\n3,($3.00)\n'
    assert "--type 'price=decimal(18,2)'" in load(weir, content, name="plain")["warnings"][0]
    prices = [price for _, price in rows_of(weir, load(weir, content, "--type", "price=double"))]
    assert prices == [129.99, -1200.5, -3]


def test_a_line_that_may_be_a_second_header_is_pointed_out(weir):
    content = "Who,What\nid,n\n" + "".join(f"{n},n/a\n" for n in range(8))
    assert "--header-rows 2" in load(weir, content, name="u")["warnings"][0]
    result = load(weir, content, "--header-rows", "2")
    assert (result["recordCount"], types_of(result)["who"], result["warnings"]) == (8, "bigint", [])
