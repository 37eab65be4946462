"""The lease and a load, through a proxy that makes the S3 server as awkward as real ones can be."""

import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest

import sakiyomi
from sakiyomi import Lake
from sakiyomi.jobs.demo.encyclopedia import made_up_dump
from sakiyomi.jobs.lake.lease import Lease

pytestmark = pytest.mark.cluster
BUCKET, PREFIX = "strict", "team/"


@pytest.fixture(scope="module")
def store(spark, s3):
    """It allows only keys under PREFIX, and no checksums. `mishaps` are (lands, status), for the next lease puts."""
    state = SimpleNamespace(mishaps=[], denied=[])

    class Proxy(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            address = urlsplit(self.path)
            key = address.path.removeprefix(f"/{BUCKET}").lstrip("/") or parse_qs(address.query).get("prefix", [""])[0]
            is_bulk_delete = address.query.startswith("delete")
            if not (key.startswith(PREFIX) or is_bulk_delete):
                state.denied.append(f"{self.command} {self.path}")
                return self.refuse(403)
            if any("checksum" in name.lower() or name.lower() == "x-amz-trailer" for name in self.headers):
                state.denied.append(f"a checksum: {self.command} {self.path}")
                return self.refuse(400)
            is_lease = self.command == "PUT" and key.endswith("_lease")
            lands, status = state.mishaps.pop(0) if is_lease and state.mishaps else (True, None)
            if lands:
                server = http.client.HTTPConnection(s3.hadoop["fs.s3a.endpoint"])
                server.request(self.command, self.path, body, {k: v for k, v in self.headers.items() if k != "Expect"})
                response = server.getresponse()
                content = response.read()
                server.close()
            return self.refuse(status) if status else self.answer(response.status, response.getheaders(), content)

        def refuse(self, status):
            self.answer(status, [], b"<Error><Code>Refused</Code></Error>")

        def answer(self, status, headers, content):
            self.send_response_only(status)
            kept = {name: value for name, value in headers if name != "Transfer-Encoding"}
            for name, value in ({"Content-Length": len(content)} | kept).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else content)

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    s3.client.create_bucket(Bucket=BUCKET)
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hadoop = spark.sparkContext._jsc.hadoopConfiguration()
        own = {key.replace(".bucket.test", "").removeprefix("fs.s3a."): value for key, value in s3.hadoop.items()}
        for key, value in (own | {"endpoint": f"127.0.0.1:{server.server_port}"}).items():
            hadoop.set(f"fs.s3a.bucket.{BUCKET}.{key}", value)
        hadoop.set("fs.s3.impl", "org.apache.hadoop.fs.s3a.S3AFileSystem")
        yield state
        server.shutdown()


@pytest.mark.parametrize("mishap", [(True, 412), (True, 409), (False, 409)])
def test_a_holder_knows_its_own_lease_after_a_refused_put(spark, store, mishap):
    root = Lake(spark, f"s3a://{BUCKET}/{PREFIX}lease").root
    lease = Lease(root, waits=False)
    for step in (lease.acquire, lease.confirm, lease.release):
        store.mishaps[:] = [mishap]
        step()
        assert not store.mishaps
    assert root.read("_lease") == b"free"


def test_a_load_to_an_s3_path_needs_only_its_prefix_and_no_checksums(spark, s3, store):
    s3.client.put_object(Bucket=BUCKET, Key=f"{PREFIX}données 100%/a.xml", Body=made_up_dump())
    lake = Lake(spark, f"s3://{BUCKET}/{PREFIX}lake")
    assert lake.takes_one_job
    try:
        sakiyomi.ingest_wikipedia(lake, f"s3://{BUCKET}/{PREFIX}données 100%")
    finally:
        print(*store.denied, sep="\n")
    assert lake.read("wiki_pages").count() == 4
