"""Files as the driver sees them: through Hadoop, so any file system that Spark can read."""

import copy
import os
import re
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from typing import Any

from py4j.protocol import Py4JJavaError
from pyarrow.fs import resolve_s3_region
from pyspark.errors import IllegalArgumentException
from pyspark.sql import SparkSession

from ...conf.errors import SakiyomiError
from ...udfs.files.storage import S3_SCHEMES, File, Storage, bucket_of
from .internals import hadoop_configuration, jvm
from .secrets import holds_credentials
from .session import require_jar

Paths = str | os.PathLike | Sequence[str | os.PathLike]
_GLOB_MARKS = re.compile(r"[\\*?\[\]{}]")
# What editors, Hadoop and Spark leave beside data. `_2022.csv` is data.
_IS_HIDDEN = re.compile(r"(?i)\.|~\$|_(?!.*\.(csv|tsv|jsonl|ndjson|xlsx?|ods|parquet|xml)\b)")
DISK_FULL = "No space left on device"
_S3_OPTIONS = {
    "access.key": "access_key",
    "secret.key": "secret_key",
    "session.token": "session_token",
    "endpoint": "endpoint_override",
    "endpoint.region": "region",
    "connection.ssl.enabled": "ssl",
}


class Location:
    """A file or folder."""

    def __init__(self, spark: SparkSession, path: str | os.PathLike) -> None:
        text = os.path.expanduser(path)
        if holds_credentials(text):
            raise SakiyomiError("a path holds credentials. Put them in Hadoop's fs.s3a settings instead.")
        self.spark, self.is_on_s3 = spark, text.startswith(S3_SCHEMES)
        if text.startswith("s3a://"):
            require_jar(spark, "s3")
        self._make_path = jvm(spark).org.apache.hadoop.fs.Path
        # Python's working folder can differ from the JVM's.
        text = text if re.match(r"[\w+.-]+:/", text) else os.path.abspath(text)
        if not text.isascii() and text.startswith(("/", "file:")):
            _check_nameable(text, jvm(spark).System.getProperty("sun.jnu.encoding"))
        try:
            given = self._make_path(text)
            self._files = given.getFileSystem(hadoop_configuration(spark))
            self._path = self._files.makeQualified(given)
            # A missing bucket or a wrong key shows only at the first request.
            self.exists()
        except Py4JJavaError as error:
            cause = self._cause(error)
            advice = " Check the bucket and Hadoop's fs.s3a settings." * self.is_on_s3
            if self.is_on_s3 and "Unsupported" in cause:
                advice = " Write it as s3a://."
            raise SakiyomiError(f"Spark cannot open {text}: {cause}.{advice}") from None
        except IllegalArgumentException as error:
            raise SakiyomiError(f"Spark cannot open {text}: {str(error).splitlines()[0]}") from None

    @property
    def uri(self) -> str:
        return self._path.toString().removesuffix("/")

    @property
    def name(self) -> str:
        """As a user would write it."""
        return self.uri.removeprefix("file:")

    @property
    def is_local(self) -> bool:
        return self.uri.startswith("file:")

    def __truediv__(self, name: str) -> "Location":
        child = copy.copy(self)
        child._path = self._child(name)
        return child

    def names(self) -> list[str]:
        """Of what the folder holds, if it exists."""
        return [status.getPath().getName() for status in self._files.listStatus(self._path)] if self.exists() else []

    def make_folder(self) -> None:
        self._files.mkdirs(self._path)

    def exists(self, name: str = ".") -> bool:
        return self._files.exists(self._child(name))

    def read(self, name: str) -> bytes:
        with closing(self._files.open(self._child(name))) as stream:
            return bytes(stream.readAllBytes())

    def starts_with(self, text: str) -> bool:
        if not self._files.isFile(self._path):
            return False
        with closing(self._files.open(self._path)) as stream:
            return bytes(stream.readNBytes(len(text))) == text.encode()

    def put(self, name: str, content: str | bytes, overwrite: bool) -> None:
        # Hadoop would leave a hidden checksum file beside a local one.
        files = self._files.getRawFileSystem() if self.is_local else self._files
        with closing(files.create(self._child(name), overwrite)) as stream:
            stream.write(content.encode() if isinstance(content, str) else content)

    def save(self, content: str | bytes) -> None:
        """Readers see the whole file or none."""
        draft = Location(self.spark, f"{self.uri}.{uuid.uuid4().hex[:8]}.draft")
        try:
            if self.is_on_s3:
                self.put(".", content, overwrite=True)
                return
            draft.put(".", content, overwrite=True)
            if self.is_local and self._files.isFile(self._path):
                # In one step, where Hadoop would need the old file gone first.
                os.replace(draft.name, self.name)
                return
            self._files.delete(self._path, False)
            draft.move_to(self)
        except Py4JJavaError as error:
            with suppress(Py4JJavaError):
                draft.delete()
            if DISK_FULL in str(error):
                raise
            raise SakiyomiError(f"cannot write {self.name}: {self._cause(error)}.") from None

    def _cause(self, error: Py4JJavaError) -> str:
        # An S3 server's own words can quote the key.
        return error.java_exception.getClass().getSimpleName() if self.is_on_s3 else error.java_exception.getMessage()

    def ages(self, pattern: str) -> list[float]:
        """For each file that matches: the seconds since it was written."""
        return [time.time() - status.getModificationTime() / 1000 for status in self._matching(pattern)]

    def move_to(self, other: "Location") -> None:
        if not self._files.rename(self._path, other._path):
            raise OSError(f"cannot move {self.uri} to {other.uri}")

    def delete(self) -> None:
        self._files.delete(self._path, True)

    def files(self) -> Iterator[File]:
        """What the path or glob names, with folders opened. A Delta table counts as one file."""
        try:
            found = [self._files.getFileStatus(self._path)] if self.exists() else self._globbed()
        except (Py4JJavaError, IllegalArgumentException) as error:
            cause = error.java_exception.getMessage() if isinstance(error, Py4JJavaError) else error
            raise SakiyomiError(f"cannot list {self.uri}: {str(cause).splitlines()[0]}") from None
        for status in found:
            yield from self._within(status)

    def _globbed(self) -> list[Any]:
        start = copy.copy(self)
        pattern: list[str] = []
        while _GLOB_MARKS.search(start.uri):
            pattern.insert(0, start._path.getName())
            start._path = start._path.getParent()
        return start._matching("/".join(pattern)) if pattern else []

    def _matching(self, pattern: str) -> list[Any]:
        """The statuses that a glob matches below this folder. Hadoop's own search fails on a name with a colon."""
        hadoop = jvm(self.spark).org.apache.hadoop.fs
        matching = []
        for alternative in hadoop.GlobExpander.expand(pattern):
            found = [self._files.getFileStatus(self._path)] if self.exists() else []
            for step in map(hadoop.GlobFilter, alternative.split("/")):
                folders = [status.getPath() for status in found if status.isDirectory()]
                found = [status for folder in folders for status in self._files.listStatus(folder, step)]
            matching += found
        return matching

    def _within(self, status: Any) -> Iterator[File]:
        path = status.getPath()
        if status.isFile():
            yield File(path.toString(), status.getLen(), status.getModificationTime())
        elif self._files.exists(self._below(path, "_delta_log")):
            yield File(path.toString(), 0, 0, is_delta=True)
        else:
            for child in self._files.listStatus(path):
                if not _IS_HIDDEN.match(child.getPath().getName()):
                    yield from self._within(child)

    def _child(self, name: str) -> Any:
        return self._path if name == "." else self._below(self._path, name)

    def _below(self, folder: Any, name: str) -> Any:
        # From the whole address: Hadoop takes a name alone for an address of its own if it holds a colon.
        return self._make_path(f"{folder.toString().removesuffix('/')}/{name}")


def _check_nameable(path: str, java_encoding: str) -> None:
    try:
        path.encode(java_encoding)
    except UnicodeError:
        raise SakiyomiError(
            f"Java reads file names as {java_encoding}, which cannot spell {path}. Rename it, or set LC_ALL=C.UTF-8."
        ) from None


def literal_paths(uris: Iterable[str]) -> list[str]:
    """For Spark's readers, which take every path for a glob."""
    return [_GLOB_MARKS.sub(r"\\\g<0>", uri) for uri in uris]


def in_natural_order(name: str) -> list[str | int]:
    """A key that sorts day9 before day10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", name))]


def list_files(spark: SparkSession, paths: Paths) -> list[File]:
    """Each file once: the paths in their given order, and a folder or glob by name."""
    files: list[File] = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        found = sorted(Location(spark, path).files(), key=lambda file: in_natural_order(file.uri))
        if not found:
            raise SakiyomiError(f"there is no file at {path}.")
        files += found
    if not files:
        raise SakiyomiError("name at least one file.")
    return list(dict.fromkeys(files))


def worker_storage(spark: SparkSession, uris: Iterable[str]) -> Storage:
    """Hadoop's settings for each bucket, for code that has no Hadoop."""
    # One path stands for its bucket, whose root a policy may forbid.
    examples = {bucket_of(uri): uri for uri in uris if uri.startswith(S3_SCHEMES)}
    return Storage({bucket: _s3_options(Location(spark, uri), bucket) for bucket, uri in examples.items()})


def _s3_options(within: Location, bucket: str) -> dict[str, str]:
    # The file system's own configuration has the bucket's overrides, and getPassword also looks in key stores.
    hadoop = within._files.getConf()
    given = {name: hadoop.getPassword(f"fs.s3a.{key}") for key, name in _S3_OPTIONS.items()}
    options = {name: "".join(letters).strip() for name, letters in given.items() if letters}
    scheme = "http" if options.pop("ssl", "").lower() == "false" else "https"
    endpoint = options.pop("endpoint_override", "")
    if endpoint not in ("", "s3.amazonaws.com"):
        options["endpoint_override"] = endpoint if "://" in endpoint else f"{scheme}://{endpoint}"
    elif "region" not in options:
        # Hadoop follows a bucket to its region, and pyarrow does not.
        options["region"] = resolve_s3_region(bucket)
    return options
