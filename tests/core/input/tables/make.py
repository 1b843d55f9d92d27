"""Writes the files beside it. Needs pandas, pyarrow, openpyxl and xlsxwriter."""
import datetime as dt
import os
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

os.chdir(os.path.dirname(os.path.abspath(__file__)))


def both(name, columns):
    pd.DataFrame(columns).to_excel(f"{name}.xlsx")
    pd.DataFrame(columns).to_parquet(f"{name}.parquet", index=True)


def workbook(name, sheets, edit=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    edit(book)
    book.save(f"{name}.xlsx")


both("qrels", {"query_id": ["q1", "q1", "q2"], "doc_id": ["a", "b", "c, d"], "relevance": [1, 0, 1]})
both("run", {"query_id": ["q1", "q1", "q2"], "doc_id": ["b", "a", "c, d"], "score": [0.9, 1e-7, 0.5]})
both("golden", {"id": ["a", "b"], "input": ["one", "two"], "not_contains": ["sorry", "sorry"]})
both("answered", {"id": ["a", "b"], "output": ["yes", "no"]})
both("unanswered", {"id": ["a", "b"], "output": ["yes", None]})
both("questions", {"id": [1, 2], "question": ["Why?", "How?"], "tags": [["a", "b"], None], "max_calls": [2, None]})

types = pa.table({
    "id": [9007199254740993, -2],
    "text": [' é, "x"\r\ny ', None],
    "flag": [True, None],
    "score": [0.25, float("nan")],
    "day": [dt.date(2024, 2, 1), None],
    "moment": [dt.datetime(2024, 2, 1, 9, 30), None],
    "ids": [[9007199254740993, None], []],
    "hits": [[{"id": "a", "score": 1.5}], None],
    "wide": pa.array([Decimal("12345678901234567890123"), Decimal(-5)], pa.decimal128(38, 0)),
    "price": [Decimal("1.25"), None],
})
for codec in ["snappy", "gzip", "zstd", "brotli", "lz4"]:
    pq.write_table(types, f"types_{codec}.parquet", compression=codec, row_group_size=1, store_schema=False)
pq.write_table(pa.table({"id": pa.nulls(21_000_000, pa.int8())}), "large_group.parquet", row_group_size=21_000_000, compression="zstd")
repeated = pa.DictionaryArray.from_arrays([0] * 1000, ["x" * 1_000_000])
pq.write_table(pa.table({"id": repeated}), "repeated.parquet", compression="zstd", store_schema=False, dictionary_pagesize_limit=1 << 22)

HEADER = ["id", "text"]


def tidy(book):
    book["Old"].sheet_state = "hidden"
    book["Cases"].merge_cells("B9:B10")


workbook("types", {
    "Notes": [["Read me"], ["first"]],
    "Old": [HEADER, ["z", "#N/A"]],
    "Empty": [],
    "Cases": [
        ["A title"], [], HEADER, ["007", ' é, "x"\ny '], [1, True], [2.5, dt.date(2024, 2, 1)],
        [3, dt.datetime(2024, 2, 1, 9, 30)], [4, dt.time(9, 30)], [5, "shared"], [6], [7],
    ],
}, tidy)
workbook("two_tables", {"Legal": [HEADER, ["a", "b"]], "Billing": [HEADER, ["c", "d"]]})
workbook("error", {"Cases": [HEADER, ["a", "#N/A"]]})
workbook("formula", {"Cases": [HEADER, ["a", "=1+1"]]})
workbook("rounded", {"Cases": [HEADER, [1234567890123456789, "b"]]})
workbook("far_cell", {"Cases": [HEADER]}, lambda book: book["Cases"].cell(1_000_000, 16_000, "x"))
with xlsxwriter.Workbook("formula_zero.xlsx") as book:
    sheet = book.add_worksheet()
    sheet.write_row(0, 0, HEADER)
    sheet.write_row(1, 0, ["a", "=1+1"])


def formats(book):
    for cell, code in {"B3": "0%", "C3": '"$"#,##0.00', "D3": "0%", "B4": "d mmm yyyy", "C4": "0", "E3": "0%"}.items():
        book["Cases"][cell].number_format = code


day = dt.date(2027, 3, 1)
workbook("formatted", {"Cases": [
    ["Golden\nset", day], ["id", "Not contains", "Contains", "Number", "Snippet"],
    ["a", 0.5, 40, 0.5, 0.5], ["b", day, 49.6], ["c", 7, "50%"],
]}, formats)

pages = pa.table({
    "id": ["first"] * 100 + ["second"] * 100,
    "number": [None if row % 7 == 0 else row % 5 for row in range(200)],
    "flag": [row % 3 == 0 for row in range(200)],
    "list": [["a", "b"][:row % 3] for row in range(200)],
})
bare = dict(compression="none", store_schema=False, write_statistics=False)
pq.write_table(pages, "pages_v1.parquet", data_page_version="1.0", **bare)
pq.write_table(pages, "pages_v1_snappy.parquet", data_page_version="1.0", store_schema=False)
pq.write_table(pages, "pages_v2.parquet", data_page_version="2.0", **bare)
pq.write_table(pages, "checksums.parquet", write_page_checksum=True, **bare)
pd.DataFrame(
    {
        "text": [{"a": 1}, {"a": 2, "b": 3}],
        "checks": [[{"type": "contains", "value": "x"}], [{"type": "length", "max": 3}]],
    },
    index=pd.RangeIndex(10, 30, 10, name="id"),
).to_parquet("indexed.parquet")

pq.write_table(pa.table({
    "id": pa.array([b"ab12", b"\xff\x00\x01\x02"], pa.binary(4)),
    "text": ["a", "b"],
}), "fixed.parquet", **bare)

hit = pa.struct({"id": pa.int32(), "score": pa.float32()})
pq.write_table(pa.table({
    "id": pa.array([0.1, -1.2345679e-7, float("nan")], pa.float32()),
    "text": [0.10000000149011612, 0.5, 1],
    "hits": pa.array([[{"id": 123456792, "score": 0.7}], [], None], pa.list_(hit)),
}), "floats.parquet", **bare)
