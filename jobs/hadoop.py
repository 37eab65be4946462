"""Files as the driver sees them: through Hadoop, so any file system that Spark can read."""

import os
import time
from collections.abc import Iterator, Sequence
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import IllegalArgumentException
from pyspark.sql import SparkSession

from ..conf.errors import SakiyomiError
from ..udfs.files.storage import S3_OPTIONS, File, Storage
from .session import require_jar

Paths = str | os.PathLike | Sequence[str | os.PathLike]


class Location:
    """A file or folder."""

    def __init__(self, spark: SparkSession, path: str | os.PathLike) -> None:
        text = os.path.expanduser(path)
        if text.startswith("s3a://"):
            require_jar(spark, "s3")
        if "@" in text.partition("://")[2].partition("/")[0] and text.startswith("s3"):
            raise SakiyomiError("a path holds credentials. Put them in Hadoop's fs.s3a settings instead.")
        self._spark = spark
        jvm: Any = spark.sparkContext._jvm
        # Python's working folder can differ from the JVM's.
        given = jvm.org.apache.hadoop.fs.Path(text if ":/" in text else os.path.abspath(text))  # type: ignore[union-attr]
        try:
            self._files = given.getFileSystem(_configuration(spark))
        except Py4JJavaError as error:
            advice = " Write it as s3a://." if text.startswith("s3:") else ""
            raise SakiyomiError(f"Spark cannot open {text}: {error.java_exception.getMessage()}.{advice}") from None
        self._path = self._files.makeQualified(given)
        self.uri: str = self._path.toString()

    def __truediv__(self, name: str) -> "Location":
        return Location(self._spark, f"{self.uri}/{name}")

    def exists(self, name: str = ".") -> bool:
        return self._files.exists(self._child(name))

    def read(self, name: str) -> str:
        stream = self._files.open(self._child(name))
        try:
            return bytes(stream.readAllBytes()).decode()
        finally:
            stream.close()

    def put(self, name: str, text: str, overwrite: bool) -> None:
        stream = self._files.create(self._child(name), overwrite)
        stream.write(text.encode())
        stream.close()

    def write(self, name: str, text: str) -> None:
        """Readers see the whole file or none."""
        self.put(f"{name}.draft", text, overwrite=True)
        self._files.delete(self._child(name), False)
        self._files.rename(self._child(f"{name}.draft"), self._child(name))

    def age(self, name: str) -> float | None:
        """Seconds since the file was written, or None if there is none."""
        if not self.exists(name):
            return None
        return time.time() - self._files.getFileStatus(self._child(name)).getModificationTime() / 1000

    def move_to(self, other: "Location") -> None:
        if not self._files.rename(self._path, other._path):
            raise OSError(f"cannot move {self.uri} to {other.uri}")

    def delete(self) -> None:
        self._files.delete(self._path, True)

    def files(self) -> Iterator[File]:
        """What the path or glob names, with folders opened. A Delta table counts as one file."""
        try:
            found = [self._files.getFileStatus(self._path)] if self.exists() else self._files.globStatus(self._path)
        except (Py4JJavaError, IllegalArgumentException) as error:
            cause = error.java_exception.getMessage() if isinstance(error, Py4JJavaError) else error
            raise SakiyomiError(f"cannot list {self.uri}: {str(cause).splitlines()[0]}") from None
        for status in found or []:
            yield from self._within(status)

    def _within(self, status: Any) -> Iterator[File]:
        path = status.getPath()
        if status.isFile():
            yield File(path.toString(), status.getLen(), status.getModificationTime())
        elif self._files.exists(path.suffix("/_delta_log")):
            yield File(path.toString(), 0, 0, is_delta=True)
        else:
            for child in self._files.listStatus(path):
                if not child.getPath().getName().startswith((".", "_", "~$")):
                    yield from self._within(child)

    def _child(self, name: str) -> Any:
        return self._path if name == "." else self._path.suffix("/" + name)


def list_files(spark: SparkSession, paths: Paths) -> list[File]:
    """Each file once: the paths in their given order, and a folder or glob by name."""
    files: list[File] = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        found = sorted(Location(spark, path).files())
        if not found:
            raise SakiyomiError(f"there is no file at {path}.")
        files += found
    if not files:
        raise SakiyomiError("name at least one file.")
    return list(dict.fromkeys(files))


def worker_storage(spark: SparkSession) -> Storage:
    """Hadoop's S3 settings, for workers, which have no Hadoop."""
    hadoop = _configuration(spark)
    return Storage({key: hadoop.get(key) for key in S3_OPTIONS if hadoop.get(key)})


def _configuration(spark: SparkSession) -> Any:
    return spark.sparkContext._jsc.hadoopConfiguration()
