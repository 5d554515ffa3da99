"""usage: python3 live_files.py delta|iceberg PATH

Prints a table's schema and live files as JSON, or {"problem", "fix"}. The joinsim command holds this text and runs it,
since only the formats' Python packages can read their metadata. It reads nothing but local files.
"""

from __future__ import annotations

import sys

# With -c, Python would look for modules in the working folder first.
sys.path = [folder for folder in sys.path if folder]

import importlib.util
import json
import re
from collections import defaultdict
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import unquote

Json = dict[str, Any]

# Those that change nothing in how live files are read, or that this script deals with.
DELTA_FEATURES = {
    "columnMapping",
    "deletionVectors",
    "timestampNtz",
    "typeWidening",
    "v2Checkpoint",
    "vacuumProtocolCheck",
    "variantShredding",
    "variantType",
}
ICEBERG_TYPES = {
    "timestamp": "timestamp_ntz",
    "timestamp_ns": "timestamp_ntz",
    "timestamptz": "timestamp",
    "timestamptz_ns": "timestamp",
    "uuid": "binary",
    "fixed": "binary",
    "unknown": "string",
}


class Refusal(Exception):
    """The problem, and the fix."""


def need(package: str, purpose: str) -> None:
    if importlib.util.find_spec(package) is None:
        raise Refusal(
            f"{purpose} needs the Python package {package}, which {sys.executable} does not have",
            f"Run: python3 -m pip install {package}",
        )


def split_scheme(location: str) -> tuple[str, str]:
    """Of a path or a URI. Iceberg does not escape its own, so ? and # are part of the path."""
    found = re.match(r"([A-Za-z][\w+.-]*):(?=/)(//)?", location)
    return (found[1].lower(), location[found.end() :]) if found else ("file", location)


def local_path(location: str) -> str:
    scheme, path = split_scheme(location)
    if scheme != "file":  # The rest of the address may hold a secret.
        raise Refusal(
            f"it has files on another store ({scheme}), and joinsim reads only local ones", "Copy its rows here"
        )
    return path


def delta_column(name: str, kind: Any, notes: Json, mapping: str) -> Json:
    column: Json = {"name": name, "type": "string" if kind == "void" else kind, "stored_names": [name], "parts": []}
    if mapping != "none" and "delta.columnMapping.physicalName" in notes:
        column["stored_names"] = [notes["delta.columnMapping.physicalName"]]
    if mapping == "id" and "delta.columnMapping.id" in notes:
        column["id"] = notes["delta.columnMapping.id"]
    if isinstance(kind, dict):
        parts = [(field["name"], field["type"], field["metadata"]) for field in kind.get("fields", [])]
        parts += [(part, kind[part], {}) for part in ("elementType", "keyType", "valueType") if part in kind]
        column.update(type=kind["type"], parts=[delta_column(*part, mapping) for part in parts])
    return column


def delta_text(value: Any) -> str | None:
    return None if value is None else value.decode() if isinstance(value, bytes) else str(value)


def delta_deleted_rows(table: Any, vectors: list[Json]) -> dict[Path, list[int]]:
    for vector in vectors:
        if vector["storageType"] == "p":
            local_path(vector["pathOrInlineDv"])
    return {
        Path(unquote(local_path(path.as_py()))).resolve(): [row for row, kept in enumerate(keeps.as_py()) if not kept]
        for batch in (table.deletion_vectors() if vectors else [])
        for path, keeps in zip(batch["filepath"], batch["selection_vector"])
    }


def list_delta(folder: Path) -> Json:
    need("deltalake", "a Delta table")
    from deltalake import DeltaTable

    for commit in (folder / "_delta_log").glob("*.json"):
        if commit.stat().st_size == 0:  # deltalake would take it for a commit that changed nothing.
            raise Refusal(f"its log is damaged: {commit.name} is empty", "")
    table: Any = DeltaTable(folder.resolve().as_uri())
    for feature in table.protocol().reader_features or []:
        if feature.removesuffix("-preview") not in DELTA_FEATURES:
            raise Refusal(f"it uses Delta's feature {feature}, which joinsim cannot read", "Write it as Parquet")
    metadata = table.metadata()
    mapping = metadata.configuration.get("delta.columnMapping.mode", "none").lower()
    columns = delta_column("", json.loads(table.schema().to_json()), {}, mapping)["parts"]

    actions = table.get_add_actions()
    wanted = {"path", "size_bytes", "num_records", "partition", "deletion_vector"} & set(actions.column_names)
    adds = [dict(zip(wanted, row)) for row in zip(*(actions[name].to_pylist() for name in wanted))]
    deleted = delta_deleted_rows(table, [add["deletion_vector"] for add in adds if add.get("deletion_vector")])
    files = []
    for add in adds:
        path = unquote(local_path(add["path"]))
        files.append({"path": path, "size": add["size_bytes"], "rows": add.get("num_records"), "deleted": []})
        files[-1]["partition"] = {key: delta_text(add["partition"][key]) for key in metadata.partition_columns}
        if add.get("deletion_vector"):
            files[-1]["deleted"] = deleted.get((folder / path).resolve(), [])
            if len(files[-1]["deleted"]) != add["deletion_vector"]["cardinality"]:
                raise Refusal(f"the deletion vector of {path} does not have the rows that the log says", "")
    return {"columns": columns, "partitions": metadata.partition_columns, "files": files}


class IcebergFiles:
    """Stands for pyiceberg's FileIO. Metadata names files by where the table was written, which may not be here."""

    def __init__(self, folder: Path, written_at: str = "") -> None:
        self.folder = folder
        self.prefix = split_scheme(written_at)[1].rstrip("/") + "/" if written_at else None

    def path_of(self, location: str) -> str:
        """From the table's folder, if it lies there."""
        path = split_scheme(location)[1]
        return (
            path.removeprefix(self.prefix).lstrip("/")
            if self.prefix and path.startswith(self.prefix)
            else local_path(location)
        )

    def new_input(self, location: str) -> LocalInput:
        return LocalInput(self.folder / self.path_of(location))


class LocalInput:
    def __init__(self, path: Path) -> None:
        self.location = str(path)

    def open(self, seekable: bool = True) -> Any:
        return open(self.location, "rb")


def iceberg_metadata(path: Path) -> Any:
    from pyiceberg.exceptions import ValidationError
    from pyiceberg.serializers import Compressor, FromByteStream

    compressor: Any = Compressor.get_compressor(re.sub(r"\.metadata\.json\.gz$", ".gz.metadata.json", path.name))
    try:
        with open(path, "rb") as stream:
            return FromByteStream.table_metadata(stream, compression=compressor)
    except ValidationError as error:  # Its text quotes the file, whose properties may be secret.
        raise Refusal(f"{path.name} is damaged, or has something that pyiceberg does not know", "") from error


def current_metadata(folder: Path) -> Path:
    """Only a catalog knows for certain. Without it, this is the highest version, unless that could be another's."""
    versions = defaultdict(list)
    for path in folder.iterdir():
        if found := re.fullmatch(r"v?(\d+)(-.*)?(\.gz)?\.metadata\.json(\.gz)?", path.name):
            versions[int(found[1])].append(path)
    newest = versions[max(versions, default=0)]
    rivals = [path for paths in versions.values() if len(paths) > 1 for path in paths]
    if len(newest) != 1 or len({iceberg_metadata(path).table_uuid for path in rivals}) > 1:
        raise Refusal(
            "its folder does not say which metadata file is current",
            "Give the path of the .metadata.json file that the table's catalog names",
        )
    return newest[0]


def iceberg_column(field: Any, mapped: list[Any]) -> Json:
    """`mapped` gives the names that columns have in files with no field ids, such as those of a migrated table."""
    kind = field.field_type
    own = [entry for entry in mapped if entry.field_id == field.field_id]
    parts = getattr(kind, "fields", ())
    parts = parts or [
        getattr(kind, part) for part in ("element_field", "key_field", "value_field") if hasattr(kind, part)
    ]
    name = re.split(r"[<\[]", str(kind))[0]
    return {
        "name": field.name,
        "type": "array" if name == "list" else ICEBERG_TYPES.get(name, name),
        "id": field.field_id,
        "stored_names": own[0].names if own else [] if mapped else [field.name],
        "parts": [iceberg_column(part, own[0].fields if own else []) for part in parts],
        "has_default": field.initial_default is not None,
    }


def iceberg_text(value: Any, kind: str) -> str | None:
    if value is not None and kind == "date":
        return str(date(1970, 1, 1) + timedelta(days=value))
    if value is not None and kind.startswith("timestamp"):
        time = datetime(1970, 1, 1) + timedelta(microseconds=value // 1000 if kind.endswith("_ns") else value)
        return f"{time}Z" if "tz" in kind else str(time)
    return None if value is None else str(value)


def iceberg_partition(file: Any, metadata: Any, fields: dict[int, Any]) -> Json:
    """Only the columns that are partitions as they stand. Those behind day(), bucket() and the like are in the file."""
    partition = {}
    for place, part in enumerate(metadata.specs()[file.spec_id].fields):
        field = fields.get(part.source_id)
        if (
            field
            and str(part.transform) == "identity"
            and not re.match("uuid|fixed|binary|time$", str(field.field_type))
        ):
            partition[field.name] = iceberg_text(file.partition[place], str(field.field_type))
    return partition


def iceberg_deleted_rows(path: Path, is_vector: bool) -> dict[str, list[int]]:
    """Those of one delete file, by the data file that they are in."""
    need("pyarrow", "an Iceberg table with deleted rows")
    import pyarrow.parquet
    from pyiceberg.table.deletion_vector import deletion_vectors_from_puffin_file
    from pyiceberg.table.puffin import PuffinFile

    if is_vector:
        vectors = deletion_vectors_from_puffin_file(PuffinFile(path.read_bytes()))
        return {vector.referenced_data_file: vector.to_vector().to_pylist() for vector in vectors}
    rows = defaultdict(list)
    with open(path, "rb") as stream:
        deletes = pyarrow.parquet.ParquetFile(stream).read(["file_path", "pos"]).to_pydict()
    for file, row in zip(deletes["file_path"], deletes["pos"]):
        rows[file].append(row)
    return rows


def iceberg_tasks(metadata: Any, io: Any) -> list[Any]:
    from pyiceberg.catalog.noop import NoopCatalog
    from pyiceberg.table import StaticTable

    try:
        return list(StaticTable(("table",), metadata, "", io, NoopCatalog("none")).scan().plan_files())
    except ValueError as error:
        if "equality deletes" not in str(error):
            raise
        raise Refusal(
            "it has equality deletes, which pyiceberg cannot apply", "Run rewrite_data_files on it"
        ) from error


def list_iceberg(path: Path) -> Json:
    need("pyiceberg", "an Iceberg table")
    folder = path if path.is_dir() else path.absolute().parent.parent
    metadata = iceberg_metadata(current_metadata(folder / "metadata") if path.is_dir() else path)
    io = IcebergFiles(folder, metadata.location)
    fields = {field.field_id: field for field in metadata.schema().fields}
    deletes: dict[str, dict[str, list[int]]] = {}
    files = []
    for task in iceberg_tasks(metadata, io):
        file = task.file
        for stored in (file, *task.delete_files):
            if stored.file_format.name not in ("PARQUET", "PUFFIN"):
                raise Refusal(f"it has {stored.file_format.name} files, and joinsim reads only Parquet", "")
        deleted: set[int] = set()
        for delete in task.delete_files:
            if delete.file_path not in deletes:
                is_vector = delete.file_format.name == "PUFFIN"
                deletes[delete.file_path] = iceberg_deleted_rows(folder / io.path_of(delete.file_path), is_vector)
            deleted.update(deletes[delete.file_path].get(file.file_path, []))
        files.append({"path": io.path_of(file.file_path), "size": file.file_size_in_bytes, "rows": file.record_count})
        files[-1].update(partition=iceberg_partition(file, metadata, fields), deleted=sorted(deleted))
    mapped = list(metadata.name_mapping() or [])
    return {
        "columns": [iceberg_column(field, mapped) for field in fields.values()],
        "partitions": list(dict.fromkeys(name for file in files for name in file["partition"])),
        "files": files,
    }


def main(table_format: str, path: str) -> Json:
    try:
        return list_delta(Path(path)) if table_format == "delta" else list_iceberg(Path(path))
    except Refusal as refusal:
        return {"problem": refusal.args[0], "fix": refusal.args[1]}
    except BaseException as error:  # A panic in a package's Rust is no Exception.
        package = "deltalake" if table_format == "delta" else "pyiceberg"
        why = re.sub(r"\b(?!file:)(\w+://)\S+", r"\1...", (str(error).strip() or type(error).__name__).splitlines()[0])
        return {"problem": f"the Python package {package} cannot read its metadata: {why[:300]}", "fix": ""}


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
