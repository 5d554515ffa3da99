"""MinIO on the loopback address, behind a proxy that notes and delays each request. measure_store.py imports it."""

import contextlib
import os
import re
import socket
import socketserver
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

HOST, BUCKET, KEY = "127.0.0.1", "bucket", "made-up-key"


class Request(NamedTuple):
    time: float
    kind: str
    detail: str


def kind_of(head: str) -> str:
    method, target = head.split()[:2]
    if "list-type=" in target:
        return "LIST"
    if "x-amz-copy-source:" in head.lower():
        return "COPY"
    return "DELETE" if "?delete" in target else method


def relay(source: socket.socket, target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 18):
            target.sendall(data)
        target.shutdown(socket.SHUT_RDWR)


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, store_port: int) -> None:
        super().__init__((HOST, 0), Connection)
        self.store_port, self.delay = store_port, 0.0
        self.requests: list[Request] = []


class Connection(socketserver.StreamRequestHandler):
    server: Proxy
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with contextlib.suppress(OSError), socket.create_connection((HOST, self.server.store_port)) as store:
            store.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=relay, args=(store, self.connection), daemon=True).start()
            while head := self.read_head():
                span, length = (re.search(rf"(?im)^{name}: (\S+)", head) for name in ("range", "content-length"))
                detail = head.split()[1] + (f" {span[1]}" if span else "")
                self.server.requests.append(Request(time.time(), kind_of(head), detail))
                time.sleep(self.server.delay)
                store.sendall(head.encode())
                if length:
                    store.sendall(self.rfile.read(int(length[1])))

    def read_head(self) -> str:
        head = b""
        while line := self.rfile.readline():
            head += line
            if line == b"\r\n":
                return head.decode()
        return ""


@contextlib.contextmanager
def serve(minio: str, folder: Path) -> Iterator[Proxy]:
    (folder / BUCKET).mkdir(parents=True)
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    quiet = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off"}
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder.parent), **quiet}
    environment.update(MINIO_ROOT_USER=KEY, MINIO_ROOT_PASSWORD=KEY)
    command = [minio, "server", "--quiet", "--address", f"{HOST}:{port}", str(folder)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as store, Proxy(port) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
            store.terminate()


def s3a_settings(proxy: Proxy) -> dict[str, str]:
    settings = {
        "endpoint": f"http://{HOST}:{proxy.server_address[1]}",
        "endpoint.region": "us-east-1",
        "path.style.access": "true",
        "connection.ssl.enabled": "false",
        "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "access.key": KEY,
        "secret.key": KEY,
    }
    return {f"spark.hadoop.fs.s3a.{name}": value for name, value in settings.items()}
