"""Where a lease is kept: a text that changes only by compare-and-swap."""

from email.utils import parsedate_to_datetime
from typing import NamedTuple

from py4j.protocol import Py4JJavaError

from ...conf.errors import SakiyomiError
from ..runtime.storage import Location, worker_storage


class Held(NamedTuple):
    """An empty slot has no text and an infinite age. `version` is what a swap must expect."""

    version: str | None = None
    text: str = ""
    age_seconds: float = float("inf")


class HadoopSlot:
    """Numbered files on a file system whose create is atomic, such as HDFS. To swap is to create the next number."""

    def __init__(self, root: Location) -> None:
        self._folder = root / "_leases"

    def look(self) -> Held:
        while numbers := self._numbers():
            try:
                # The newest file is empty until its writer closes it.
                text = next(filter(None, (self._folder.read(str(number)) for number in reversed(numbers))), b"")
            except Py4JJavaError:
                if self._numbers() == numbers:
                    raise
                continue
            newest = str(numbers[-1])
            return Held(newest, text.decode(), max(self._folder.ages(newest), default=0))
        return Held()

    def swap(self, expected: str | None, text: str) -> str | None:
        """The new version, or None if the slot no longer holds the expected one."""
        number = int(expected or 0) + 1
        try:
            self._folder.put(str(number), text, overwrite=False)
        except Py4JJavaError as error:
            if "Already" not in str(error.java_exception):
                raise
            return None
        *older, newest = self._numbers()
        for spent in older if newest == number else [number]:
            (self._folder / str(spent)).delete()
        # A writer that stalled can create a number that has come and gone.
        return str(number) if newest == number else None

    def _numbers(self) -> list[int]:
        return sorted(int(name) for name in self._folder.names() if name.isdigit())


class S3Slot:
    """An object written by conditional puts, which hadoop-aws cannot send. Its version is its ETag."""

    def __init__(self, root: Location) -> None:
        import boto3
        from botocore.config import Config

        self._uri = root.uri
        bucket, _, key = f"{root.uri}/_lease".partition("://")[2].partition("/")
        options = worker_storage(root.spark, [root.uri]).buckets[bucket]
        self._object = {"Bucket": bucket, "Key": key}
        session = boto3.Session(
            options.get("access_key"), options.get("secret_key"), options.get("session_token"), options.get("region")
        )
        # Many stores other than Amazon's refuse the checksums that boto3 would add.
        plain = Config(request_checksum_calculation="when_required", response_checksum_validation="when_required")
        self._client = session.client("s3", endpoint_url=options.get("endpoint_override"), config=plain)

    def look(self) -> Held:
        # To a user who may not list the whole bucket, a missing object is forbidden.
        if not (found := self._request("get_object", (403, 404))):
            return Held()
        # The server's clock, as the writers' may differ.
        now = parsedate_to_datetime(found["ResponseMetadata"]["HTTPHeaders"]["date"])
        return Held(found["ETag"], found["Body"].read().decode(), (now - found["LastModified"]).total_seconds())

    def swap(self, expected: str | None, text: str) -> str | None:
        condition = {"IfNoneMatch": "*"} if expected is None else {"IfMatch": expected}
        refusals = (409, 412) if expected is None else (404, 409, 412)
        return self._request("put_object", refusals, Body=text, **condition).get("ETag")

    def _request(self, method: str, refusals: tuple[int, ...], **arguments: str) -> dict:
        """The response; an empty one if its status is among `refusals`."""
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            return getattr(self._client, method)(**self._object, **arguments)
        except ClientError as error:
            if error.response["ResponseMetadata"]["HTTPStatusCode"] in refusals:
                return {}
            cause = error.response["Error"]["Code"]
        except BotoCoreError as error:
            cause = type(error).__name__
        raise SakiyomiError(f"cannot hold the lease on {self._uri}: {cause}. Check Hadoop's fs.s3a settings.")
