"""Excel and OpenDocument workbooks: each sheet is a table."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from typing import Any

import xlrd
from python_calamine import CalamineWorkbook, SheetTypeEnum

from frmc_core.readers import cells, limits
from frmc_core.readers.batch import Batch
from frmc_core.readers.delimited import read_delimited
from frmc_core.readers.layout import HEAD_ROWS, find_layout
from frmc_core.readers.results import ReadError
from frmc_core.readers.table import read_table

Rows = Sequence[Sequence[Any]]


def read_workbook(data: bytes, batch: Batch, format: str) -> None:
    """Read xlsx or ods."""
    with _loading():
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for name in (sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet):
        with _loading():
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            limits.check_table(sheet.height, sheet.width)
            rows = sheet.to_python(empty_as_none=True)
        _read_sheet(name, rows, batch, format)


def read_old_workbook(data: bytes, batch: Batch) -> None:
    """Read xls. Calamine is faster, but a damaged file can make it ask for so much memory that the process ends."""
    with _loading():
        book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), on_demand=True, ragged_rows=True)
    for place, name in enumerate(book.sheet_names()):
        with _loading():
            sheet = book.sheet_by_index(place)
            rows = [
                [_value(cell, book.datemode) for cell in row] + [None] * (sheet.ncols - len(row))
                for row in sheet.get_rows()
            ]
            book.unload_sheet(place)
        _read_sheet(name, rows, batch, "Excel 97-2003 workbook")


def _value(cell: xlrd.sheet.Cell, date_mode: int) -> object:
    if cell.ctype == xlrd.XL_CELL_DATE and 0 <= (days := float(cell.value)) < 100_000:
        since = timedelta(milliseconds=round(days * 86_400_000))
        return since if days < 1 else datetime(1904, 1, 1) + since if date_mode else datetime(1899, 12, 30) + since
    return None if cell.ctype == xlrd.XL_CELL_ERROR or cell.value == "" else cell.value


@contextmanager
def _loading() -> Iterator[None]:
    try:
        yield
    except (ReadError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:
        # Damage surfaces as any error at all, and a panic in Rust as one that is not even an Exception.
        raise ReadError(
            "It is damaged or cut short, has a password, or is not a workbook. Open it and save it again as xlsx."
        ) from None


def _read_sheet(name: str, rows: Rows, batch: Batch, format: str) -> None:
    if not rows:
        return
    with batch.part(f"sheet {name}", name):
        batch.read_mapped(partial(_read_rows, rows, batch, format))


def _read_rows(rows: Rows, batch: Batch, format: str) -> None:
    if len(rows[0]) == 1:
        # A CSV that a spreadsheet opened with another separator lies whole in the first column.
        read_delimited("\n".join(cells.cell_text(row[0]) for row in rows).encode(), batch)
        return
    layout = find_layout([list(map(cells.cell_text, row)) for row in rows[:HEAD_ROWS]], batch.options.columns)
    columns = list(zip(*rows[layout.start :], strict=True))
    read_table(cells.table_of(layout.headers if columns else (), columns), batch, format, typed=True)
