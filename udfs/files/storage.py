"""Files as workers see them: through pyarrow."""

import os
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

import pyarrow as pa
from pyarrow import fs

from ...conf.errors import SakiyomiError

# EMR serves s3:// itself, and other sites map it to s3a://.
S3_SCHEMES = ("s3a://", "s3://", "s3n://")


def bucket_of(uri: str) -> str:
    return uri.partition("://")[2].partition("/")[0]


def _s3(options: dict[str, str]) -> fs.S3FileSystem:
    if "endpoint_override" in options:
        # Many stores other than Amazon's refuse the SDK's checksums, and pyarrow has no option for them.
        for name in ("AWS_REQUEST_CHECKSUM_CALCULATION", "AWS_RESPONSE_CHECKSUM_VALIDATION"):
            os.environ.setdefault(name, "when_required")
    return fs.S3FileSystem(**options)


class File(NamedTuple):
    uri: str
    size: int
    modified: int
    is_delta: bool = False

    @property
    def name(self) -> str:
        """As a user would write it."""
        return self.uri.removeprefix("file:")


@dataclass(frozen=True)
class Storage:
    """`buckets` holds the arguments of each S3 bucket's file system, and `in_memory` files that are nowhere else."""

    buckets: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)
    in_memory: dict[str, bytes] = field(default_factory=dict, repr=False)

    def locate(self, uri: str) -> tuple[fs.FileSystem, str]:
        """Hadoop does not escape a path, so only what precedes it is parsed as an address."""
        if uri.startswith(("file:", "/")):
            return fs.LocalFileSystem(), uri.removeprefix("file:")
        scheme, _, rest = uri.partition(":")
        authority, _, path = rest.removeprefix("//").partition("/")
        if uri.startswith(S3_SCHEMES):
            return _s3(self.buckets[authority]), f"{authority}/{path}"
        if scheme == "hdfs":
            address = urlsplit(f"hdfs://{authority}")
            return fs.HadoopFileSystem(address.hostname or "default", address.port or 0), f"/{path}"
        try:
            files, root = fs.FileSystem.from_uri(f"{scheme}://{authority}/")
        except pa.ArrowException:
            raise SakiyomiError(f"Python workers cannot open {scheme}:// paths, such as {uri}.") from None
        return files, f"{root.rstrip('/')}/{path}"

    def prepare(self, uri: str) -> tuple[fs.FileSystem, str]:
        """As `locate`, for a file that is about to be written."""
        files, path = self.locate(uri)
        # Object storage needs no folders, and making one asks for rights to the whole bucket.
        if files.type_name in ("local", "hdfs"):
            files.create_dir(path.rpartition("/")[0])
        return files, path

    def open(self, uri: str) -> pa.NativeFile:
        if uri in self.in_memory:
            return pa.BufferReader(self.in_memory[uri])
        files, path = self.locate(uri)
        return files.open_input_file(path)
