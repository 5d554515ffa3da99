"""Files in any store that pyarrow reads, for the compiled part to call on."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

Status = tuple[str, int, int]  # "file", "folder" or "missing"; the size; the time of the last change

HADOOP_SCHEMES = {"s3a": "s3", "s3n": "s3"}


def local_path(address: str) -> str | None:
    """The path on this machine, or None for one in a store."""
    if address.startswith("file:"):
        return unquote(urlsplit(address).path)
    return None if re.match(r"\w\w+:/", address) else address


@contextmanager
def explained() -> Iterator[None]:
    """The compiled part takes an OSError for bad input."""
    try:
        yield
    except ImportError:
        raise OSError("a path in a store needs pyarrow. Run: pip install pyarrow") from None
    except (OSError, ValueError) as error:
        raise OSError(f"cannot read it: {str(error).strip().partition(chr(10))[0]}") from None


class Stores:
    """It remembers what it has listed, so each call makes its own."""

    def __init__(self) -> None:
        self._systems: dict[str, tuple[Any, str]] = {}
        self._statuses: dict[tuple[int, str], Status] = {}

    def _locate(self, address: str) -> tuple[Any, str]:
        from pyarrow import fs

        # As a path, it may have lost the second slash after its scheme.
        scheme, _, rest = address.partition(":")
        host, _, path = rest.lstrip("/").partition("/")
        root = f"{HADOOP_SCHEMES.get(scheme, scheme)}://{host}/"
        if root not in self._systems:
            self._systems[root] = fs.FileSystem.from_uri(root)
        system, start = self._systems[root]
        return system, posixpath.join(start, posixpath.normpath("/" + path)[1:]).rstrip("/")

    def _remember(self, system: Any, found: Any) -> Status:
        kind = {"File": "file", "Directory": "folder"}.get(found.type.name, "missing")
        status = self._statuses[id(system), found.path] = (kind, found.size or 0, found.mtime_ns or 0)
        return status

    def status(self, address: str) -> Status:
        with explained():
            system, path = self._locate(address)
            return self._statuses.get((id(system), path)) or self._remember(system, system.get_file_info(path))

    def names_in(self, address: str) -> list[str]:
        with explained():
            from pyarrow import fs

            system, path = self._locate(address)
            entries = system.get_file_info(fs.FileSelector(path))
            for entry in entries:
                self._remember(system, entry)
            return [entry.base_name for entry in entries]

    def read(self, address: str, offset: int, count: int) -> bytes:
        with explained():
            system, path = self._locate(address)
            with system.open_input_file(path) as file:
                return bytes(file.read_at(count, offset))
