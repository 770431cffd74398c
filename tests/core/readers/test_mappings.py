import io
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyogrio
import pytest

from frmc_core.readers import (
    ColumnMapping,
    NeedsMapping,
    ReadError,
    ReadOptions,
    bundled,
    find_logs,
    read_bytes,
    upload_bytes,
)
from tests.core.readers import writers as w
from tests.core.readers.writers import assert_same_track, frame, read

TABLE = frame(60)
RUSSIAN = {"time": "Время", "longitude": "Долгота", "latitude": "Широта"}
TERMINAL = ColumnMapping(name="Terminal", columns=RUSSIAN, encoding="cp1251", zone="+03:00", speed_unit="mph")
ODD = TABLE.rename(columns=RUSSIAN).to_csv(index=False).encode("cp1251")


@pytest.mark.parametrize(
    "name", ["log.csv", "log.xlsx", "log.csv.gz", "log.gpx", "shapes.zip", "rmc.nmea", "isoxml4.zip"]
)
def test_a_mapping_leaves_other_files_as_they_are_read_without_it(name):
    content = w.FORMATS[name](TABLE.assign(machine="Müller") if name == "log.csv" else TABLE)
    (plain,), (spared,) = read_bytes(name, content), read_bytes(name, content, TERMINAL.picked())
    assert spared.report.notes[:-1] == plain.report.notes
    assert spared.report.notes[-1] == "The mapping 'Terminal' was not used, as the file has no column 'Время'."
    for shown in ("zone", "machine", "time", "speed_mps"):
        assert str(getattr(spared.trajectory, shown)) == str(getattr(plain.trajectory, shown))


def test_each_member_of_a_zip_is_read_its_own_way_also_from_the_stored_options():
    options = ReadOptions.from_json(TERMINAL.picked().to_json())
    odd, plain = read_bytes("both.zip", w.zipped({"odd.csv": ODD, "plain.csv": w.csv(TABLE)}), options)
    assert (odd.trajectory.zone, odd.report.speed_unit, odd.report.unread) == ("+03:00", "mph", [])
    assert (plain.trajectory.zone, plain.report.speed_unit) == (None, "km/h")
    assert_same_track(plain.trajectory, TABLE)


def test_options_given_beside_a_mapping_hold_for_every_file():
    both = w.zipped({"odd.csv": ODD, "plain.csv": w.csv(TABLE)})
    assert [each.trajectory.zone for each in read_bytes("a.zip", both, TERMINAL.picked(zone="UTC"))] == ["UTC"] * 2


def test_a_date_answer_holds_for_the_table_that_it_was_given_for():
    def dated(header):
        return w.csv(
            TABLE.assign(time=TABLE["time"].dt.strftime("02/06/2025 %H:%M:%S")).rename(columns={"time": header})
        )

    american = ColumnMapping(
        name="US", day_first=False, headers=["GPS time", "longitude", "latitude", "speed"]
    ).picked()
    assert str(read_bytes("a.csv", dated("GPS time"), american)[0].trajectory.time[0]).startswith("2025-02-06")
    with pytest.raises(NeedsMapping, match="'US' was not used, as the file has no column 'GPS time'"):
        read_bytes("a.csv", dated("Zeit"), american)


def test_a_named_column_that_gives_nothing_is_reported():
    notes = read(TABLE.assign(crop="wheat"), columns={"working": "crop"}).report.notes
    assert "Column 'crop' was named for the role 'working', but gave nothing and was not used." in notes


def test_an_offset_without_a_colon_keeps_its_minutes():
    shifted = read(TABLE, zone="+0530").trajectory
    assert (TABLE["time"][0] - shifted.time[0]).total_seconds() == 5.5 * 3600


def test_loose_parts_are_joined_as_they_are_on_disk(tmp_path):
    north, south = w.point_files(TABLE, "North.shp", "EPSG:32631"), w.point_files(TABLE[:30], "south.shp")
    tasks = {name.removeprefix("TASKDATA/"): data for name, data in w.isoxml(TABLE).items()}
    for name, data in north.items():
        (tmp_path / name).write_bytes(data)
    files = dict(bundled(list((north | {"a.csv": w.csv(TABLE)} | south | {"south.qix": b"x"} | tasks).items())))
    assert list(files) == ["North.zip", "a.csv", "south.zip", "TASKDATA.zip"]
    assert files["North.zip"] == upload_bytes(tmp_path / "North.shp")[1]
    readings = [read(data, name) for name, data in files.items()]
    assert [(len(each.trajectory), each.report.unread) for each in readings] == [(60, []), (60, []), (30, []), (60, [])]


@pytest.mark.parametrize("lacking", [".shp", ".dbf"])
def test_a_missing_part_is_named_once(lacking):
    (file,) = bundled([each for each in w.point_files(TABLE).items() if not each[0].endswith(lacking)])
    with pytest.raises(ReadError, match=f"lacks its {lacking} file"):
        read_bytes(*file)


def test_parts_of_two_shapefiles_with_one_name_are_not_mixed():
    files = [*w.point_files(TABLE).items(), *w.point_files(TABLE[:30]).items()]
    assert bundled(files) == files


def test_a_garbled_offset_is_refused_and_a_stored_one_keeps_the_times_it_gave():
    with pytest.raises(ReadError, match="is not an offset"):
        ReadOptions(zone="+05.5")
    assert ReadOptions.from_json({"zone": "+05.5"}).zone == "+05:05"


SHIFTED = ColumnMapping(
    name="Amap", columns={role: role for role in ("time", "longitude", "latitude")}, datum="gcj02", zone="+08:00"
)
IN_CHINA = TABLE.assign(longitude=TABLE["longitude"] - TABLE["longitude"][0] + 116, latitude=TABLE["latitude"] - 13)


@pytest.mark.parametrize(
    ("role", "warns"), [("heading", False), ("speed", False), ("label", True), ("machine", True), ("width", True)]
)
def test_a_mapping_keeps_its_datum_and_zone_without_an_optional_column(role, warns):
    mapping = replace(SHIFTED, columns={**SHIFTED.columns, role: "extra"})
    (reading,) = read_bytes("a.csv", w.csv(IN_CHINA), mapping.picked())
    expected = read(IN_CHINA, datum="gcj02", zone="+08:00").trajectory
    assert abs(expected.longitude[0] - 116) > 0.001
    assert (reading.trajectory.longitude[0], reading.trajectory.zone) == (expected.longitude[0], "+08:00")
    (note,) = [note for note in reading.report.notes if "'extra'" in note]
    assert (role in note, reading.report.mapping_warnings) == (True, [note] * warns)


def test_a_column_given_beside_a_mapping_must_be_there():
    with pytest.raises(NeedsMapping, match="no column 'who' for the machine"):
        read_bytes("a.csv", w.csv(TABLE), SHIFTED.picked({"machine": "who"}))


def test_an_answer_for_a_table_that_lacks_a_column_does_not_cost_the_others_that_column():
    both = w.zipped({"a.csv": w.csv(TABLE.assign(who="Fendt")), "b.csv": w.csv(TABLE.assign(other="Claas"))})
    options = replace(SHIFTED, columns={**SHIFTED.columns, "machine": "who"}).picked()
    headers = read_bytes("both.zip", both, options)[1].report.headers

    def read_with(**changes):
        answered = options.answered(headers, replace(options.for_table(headers), **changes), among_others=True)
        return [(each.trajectory.machine, each.trajectory.zone) for each in read_bytes("both.zip", both, answered)]

    assert read_with(zone="UTC") == [("Fendt", "UTC"), ("", "UTC")]
    assert read_with(columns={**SHIFTED.columns, "machine": "other"}) == [("Fendt", "+08:00"), ("Claas", "+08:00")]


def workbook_of(tables, _folder):
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="xlsxwriter") as book:
        for name, table in tables.items():
            table.to_excel(book, sheet_name=name, index=False)
    return content.getvalue()


def geopackage_of(tables, folder):
    for name, table in tables.items():
        pyogrio.write_arrow(pa.Table.from_pandas(table, preserve_index=False), folder / "a.gpkg", layer=name)
    return (folder / "a.gpkg").read_bytes()


@pytest.mark.parametrize("write", [workbook_of, geopackage_of])
def test_each_sheet_or_layer_is_read_its_own_way(write, tmp_path):
    content = write({"odd": TABLE.rename(columns=RUSSIAN), "usual": TABLE}, tmp_path)
    odd, usual = read_bytes("both", content, TERMINAL.picked())
    assert (odd.trajectory.zone, odd.report.unread, odd.report.mapping_warnings) == ("+03:00", [], [])
    assert (usual.trajectory.zone, len(usual.trajectory), len(usual.report.mapping_warnings)) == (None, 60, 1)


def test_a_projection_file_beside_a_table_is_no_shapefile():
    (reading,) = read_bytes("a.zip", w.zipped({"a.csv": w.csv(TABLE), "a.prj": b"GEOGCS[]", "a.cpg": b"UTF-8"}))
    assert reading.report.unread == []


def test_loose_parts_with_one_missing_are_refused_under_a_name_that_was_given(tmp_path):
    parts = {name: data for name, data in w.point_files(TABLE, "yield.shp").items() if name != "yield.dbf"}
    for name, data in parts.items():
        (tmp_path / name).write_bytes(data)
    for file in (*bundled(list(parts.items())), upload_bytes(tmp_path / "yield.shp")):
        with pytest.raises(ReadError, match=r"^yield\.shp: The shapefile lacks its \.dbf"):
            read_bytes(*file)


def test_named_files_beside_a_shapefile_count_as_that_shapefile(tmp_path):
    for name, data in (w.point_files(TABLE, "a.b.shp") | {"a.b-Deere-Metadata.json": b"{}", "a.b.qix": b"x"}).items():
        (tmp_path / name).write_bytes(data)
    assert find_logs(tmp_path.iterdir()) == [tmp_path / "a.b.shp"]


def test_a_mappings_speed_unit_goes_with_its_own_speed_column():
    mapping = ColumnMapping(name="Terminal", columns={"speed": "v1"}, speed_unit="m/s")
    assert mapping.picked().for_table(["time", "lon", "lat", "v1"]).speed_unit == "m/s"
    assert mapping.picked().for_table(["time", "lon", "lat", "Speed (km/h)"]).speed_unit is None
    assert mapping.picked(speed_unit="mph").for_table(["time", "lon", "lat", "Speed"]).speed_unit == "mph"
