"""One small table, and each way in which other programs save it."""

import csv
import io
import json
import tarfile
import zipfile
from datetime import date, datetime

import fastavro
import odf.opendocument
import odf.style
import odf.table
import odf.text
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
import xlwt
from pyarrow import orc

HEADER = ["id", "name", "zip", "amount", "paid", "day", "at"]
ROWS = [
    (1, 'Zoë, "Z"', "00501", 1.5, True, date(2024, 2, 29), datetime(2024, 1, 31, 8, 0, 1)),
    (2, "two\nlines", "10001", -0.25, False, date(1999, 12, 31), datetime(1969, 12, 31, 23, 59)),
    (3, None, None, None, None, None, None),
]
TYPES = dict(
    zip(
        HEADER,
        ["bigint", "string", "string", "decimal(18,2)", "boolean", "date", "timestamp"],
        strict=True,
    )
)


def objects(header, rows):
    return [dict(zip(header, row, strict=True)) for row in rows]


def as_csv(header, rows):
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue().encode()


def as_json_lines(header, rows):
    return "".join(json.dumps(row, default=str) + "\n" for row in objects(header, rows)).encode()


def as_json_array(header, rows):
    return json.dumps(objects(header, rows), default=str, indent=2, ensure_ascii=False).encode()


def saved(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def as_openpyxl(header, rows):
    book = openpyxl.Workbook()
    for row in [header, *rows]:
        book.active.append(row)
    return saved(book)


def as_xlsxwriter(header, rows, **options):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"strings_to_formulas": False} | options) as book:
        sheet = book.add_worksheet()
        formats = {
            date: book.add_format({"num_format": 14}),
            datetime: book.add_format({"num_format": "dd/mm/yyyy hh:mm"}),
        }
        for number, row in enumerate([header, *rows]):
            for column, value in enumerate(row):
                sheet.write(number, column, value, formats.get(type(value)))
    return buffer.getvalue()


def xls_of(sheets, hidden=None):
    book = xlwt.Workbook()
    styles = {
        date: xlwt.easyxf(num_format_str="M/D/YY"),
        datetime: xlwt.easyxf(num_format_str="dd/mm/yyyy hh:mm"),
    }
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        sheet.visibility = int(name == hidden)
        for number, row in enumerate(rows):
            for column, value in enumerate(row):
                sheet.write(
                    number, column, value, styles.get(type(value), xlwt.Style.default_style)
                )
    return saved(book)


def as_xls(header, rows):
    return xls_of({"S": [header, *rows]})


def ods_cell(value):
    if isinstance(value, str):
        cell = odf.table.TableCell(valuetype="string")
        for line in value.split("\n"):
            cell.addElement(odf.text.P(text=line))
        return cell
    if isinstance(value, bool):
        return odf.table.TableCell(valuetype="boolean", booleanvalue=value)
    if isinstance(value, date):
        return odf.table.TableCell(valuetype="date", datevalue=value.isoformat())
    return odf.table.TableCell(**({} if value is None else {"valuetype": "float", "value": value}))


def ods_of(sheets, hidden=None):
    book = odf.opendocument.OpenDocumentSpreadsheet()
    hiding = odf.style.Style(name="hiding", family="table")
    hiding.addElement(odf.style.TableProperties(display="false"))
    book.automaticstyles.addElement(hiding)
    for name, rows in sheets.items():
        sheet = odf.table.Table(name=name, **({"stylename": hiding} if name == hidden else {}))
        book.spreadsheet.addElement(sheet)
        for values in rows:
            row = odf.table.TableRow()
            sheet.addElement(row)
            for value in values:
                row.addElement(ods_cell(value))
    return saved(book)


def avro_of(fields, rows, **options):
    """`fields` gives each one's type by its name."""
    members = [{"name": name, "type": kind} for name, kind in fields.items()]
    buffer = io.BytesIO()
    schema = {"type": "record", "name": "Row", "fields": members}
    fastavro.writer(buffer, schema, objects(fields, rows), **options)
    return buffer.getvalue()


def as_avro(header, rows):
    kinds = {
        pa.int64(): "long",
        pa.float64(): "double",
        pa.string(): "string",
        pa.bool_(): "boolean",
        pa.date32(): {"type": "int", "logicalType": "date"},
        pa.timestamp("us"): {"type": "long", "logicalType": "local-timestamp-micros"},
    }
    fields = {field.name: ["null", kinds[field.type]] for field in table(header, rows).schema}
    return avro_of(fields, rows, codec="deflate", sync_interval=1000)


def orc_of(table, **options):
    buffer = io.BytesIO()
    orc.write_table(table, buffer, **options)
    return buffer.getvalue()


def parquet_of(table, **options):
    buffer = io.BytesIO()
    pq.write_table(table, buffer, **options)
    return buffer.getvalue()


def arrow_of(table, new_writer=pa.ipc.new_file):
    buffer = io.BytesIO()
    with new_writer(buffer, table.schema) as writer:
        writer.write_table(table, max_chunksize=2)
    return buffer.getvalue()


def table(header, rows):
    return pa.Table.from_pylist(objects(header, rows))


WRITERS = {
    "csv": as_csv,
    "json-lines": as_json_lines,
    "json-array": as_json_array,
    "openpyxl": as_openpyxl,
    "xlsxwriter": as_xlsxwriter,
    "xlsx-1904": lambda *data: as_xlsxwriter(*data, date_1904=True),
    "xlsx-inline": lambda *data: as_xlsxwriter(*data, constant_memory=True),
    "parquet": lambda *data: parquet_of(table(*data), row_group_size=2),
    "arrow-file": lambda *data: arrow_of(table(*data)),
    "arrow-stream": lambda *data: arrow_of(table(*data), pa.ipc.new_stream),
    "xls": as_xls,
    "ods": lambda header, rows: ods_of({"S": [header, *rows]}),
    "avro": as_avro,
    "orc": lambda *data: orc_of(table(*data), compression="zstd"),
}


def zip_of(entries):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tar_of(entries):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in entries.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()
