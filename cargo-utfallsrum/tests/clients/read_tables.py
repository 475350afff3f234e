"""Prints the tables of an embedded warehouse as JSON: read_tables.py pyiceberg|duckdb FOLDER."""

import json
import sqlite3
import sys
from datetime import datetime, timedelta, timezone
from importlib.resources import files

ORDER = {"surface_coverage": "surface_key", "test_results": "test_name", "runs": "run_id"}
EPOCH = datetime.fromtimestamp(0, timezone.utc)


def with_pyiceberg(folder):
    from pyiceberg.catalog import load_catalog

    catalog = load_catalog("utfallsrum", uri=f"sqlite:///{folder}/catalog.db")
    return {name: catalog.load_table(f"utfallsrum.{name}").scan().to_arrow() for name in ORDER}


def with_duckdb(folder):
    import duckdb

    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    database.execute("SET TimeZone = 'UTC'")
    for name in ["avro", "iceberg"]:
        extensions = files(f"duckdb_extension_{name}") / "extensions" / f"v{duckdb.__version__}"
        database.load_extension(str(extensions / f"{name}.duckdb_extension"))
    catalog = sqlite3.connect(f"{folder}/catalog.db")
    return {
        name: database.execute("FROM iceberg_scan(?)", [metadata]).to_arrow_table()
        for name, metadata in catalog.execute("SELECT table_name, metadata_location FROM iceberg_tables")
    }


engine, folder = sys.argv[1:]
tables = {"pyiceberg": with_pyiceberg, "duckdb": with_duckdb}[engine](folder)
rows = {
    name: sorted(table.to_pylist(), key=lambda row: (row["ts_micros"], row[ORDER[name]]))
    for name, table in tables.items()
}
json.dump(rows, sys.stdout, default=lambda time: (time - EPOCH) // timedelta(microseconds=1))
