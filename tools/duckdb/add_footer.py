"""Make a DuckDB extension of a shared library: LIBRARY EXTENSION PLATFORM VERSION."""

import sys
from pathlib import Path

FIELD_BYTES = 32
SIGNATURE_BYTES = 256
FOOTER_FORMAT = "4"
C_API_VERSION = "v1.2.0"


def main(library: str, extension: str, platform: str, version: str) -> None:
    fields = ["", "", "", "C_STRUCT", version, C_API_VERSION, platform, FOOTER_FORMAT]
    footer = b"".join(field.encode().ljust(FIELD_BYTES, b"\0") for field in fields)
    Path(extension).write_bytes(Path(library).read_bytes() + footer + bytes(SIGNATURE_BYTES))


if __name__ == "__main__":
    main(*sys.argv[1:])
