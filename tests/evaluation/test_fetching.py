import hashlib
import os
import shutil
import ssl
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from latentsvo.evaluation import DatasetUnavailable, fetch, fetching
from latentsvo.evaluation.registry import DataFile

CONTENT = b"the right bytes\n"


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A loopback server with the pages `good` and `altered`, an empty cache and an empty data folder.

    It first gives the answers in `faults`.
    """
    (tmp_path / "good").write_bytes(CONTENT)
    (tmp_path / "altered").write_bytes(b"other bytes\n")
    requests, faults, pauses = [], [], []
    monkeypatch.setattr(fetching, "time", SimpleNamespace(sleep=pauses.append))

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if not faults:
                return super().do_GET()
            status, headers, body = faults.pop(0)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def log_request(self, *_):
            requests.append(self.path)

        def log_message(self, *_):
            pass

    monkeypatch.setenv("LATENTSVO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("LATENTSVO_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("LATENTSVO_OFFLINE")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def file(*pages, scheme="http"):
            urls = tuple(f"{scheme}://127.0.0.1:{server.server_port}/{page}" for page in pages)
            return DataFile("toy/toy.txt", hashlib.sha256(CONTENT).hexdigest(), urls)

        yield SimpleNamespace(
            file=file,
            server=server,
            requests=requests,
            faults=faults,
            pauses=pauses,
            cached=tmp_path / "cache/datasets/toy/toy.txt",
            local=tmp_path / "data/toy/toy.txt",
        )
        server.shutdown()


def put(path, content):
    path.parent.mkdir(parents=True)
    path.write_bytes(content)


def test_each_address_is_tried_in_turn_and_the_cache_is_reused(site, capfd):
    file = site.file("absent", "altered", "good")
    assert fetch(file) == fetch(file) == site.cached
    assert site.cached.read_bytes() == CONTENT
    assert site.requests == ["/absent", "/altered", "/good"]
    assert capfd.readouterr() == ("", "")


def test_the_data_folder_comes_first(site):
    put(site.local, CONTENT)
    put(site.cached, CONTENT)
    assert fetch(site.file("good")) == site.local
    assert not site.requests


def test_a_wrong_checksum_is_rejected(site):
    with pytest.raises(DatasetUnavailable, match=r"answered 404.*wrong checksum"):
        fetch(site.file("absent", "altered"))
    assert not list(site.cached.parent.iterdir())


def test_a_damaged_cache_is_replaced_and_the_users_copy_is_left_alone(site):
    put(site.local, b"edited")
    put(site.cached, CONTENT[:4])
    assert fetch(site.file("good")).read_bytes() == CONTENT
    assert site.local.read_bytes() == b"edited"


def test_a_cache_that_cannot_be_written(site):
    put(site.cached.parent.parent, b"a file in the folder's place")
    with pytest.raises(DatasetUnavailable, match="cannot write"):
        fetch(site.file("good"))


def test_offline_says_in_one_line_how_to_get_the_file(site, monkeypatch):
    monkeypatch.setenv("LATENTSVO_OFFLINE", "1")
    file = site.file("good")
    with pytest.raises(DatasetUnavailable) as caught:
        fetch(file)
    [line] = str(caught.value).splitlines()
    assert file.urls[0] in line
    assert str(site.local) in line
    assert not site.requests


BUSY = 503, {}, b"later"
CUT = 200, {"Content-Length": "900"}, b"longer than the right bytes, and yet not all"


def test_a_passing_fault_is_tried_again(site):
    site.faults += [(503, {"Retry-After": "2"}, b""), CUT]
    assert fetch(site.file("good")).read_bytes() == CONTENT
    assert site.pauses == [2, 3]


@pytest.mark.parametrize(
    ("fault", "message", "tries"),
    [
        (BUSY, "answered 503", 3),
        (CUT, "was cut off", 3),
        ((200, {"Transfer-Encoding": "chunked"}, b"9\r\nthe"), "was cut off", 3),
        ((503, {"Retry-After": "3600"}, b""), "answered 503", 1),
        ((403, {}, b""), "answered 403", 1),
    ],
)
def test_a_lasting_fault_is_named(site, fault, message, tries):
    site.faults += [fault] * 5
    with pytest.raises(DatasetUnavailable, match=message):
        fetch(site.file("good"))
    assert len(site.requests) == tries
    assert not list(site.cached.parent.iterdir())


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_certificate_error_is_named_and_its_remedy_works(site, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    site.server.get_request = lambda: (context.wrap_socket(site.server.socket.accept()[0], True), ("127.0.0.1", 0))
    file = site.file("good", scheme="https")
    with pytest.raises(DatasetUnavailable, match=r"the certificate of 127.* could not be verified.*REQUESTS_CA_BUNDLE"):
        fetch(file)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "absent.pem"))
    with pytest.raises(DatasetUnavailable, match=r"certificate bundle.*absent\.pem"):
        fetch(file)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    assert fetch(file).read_bytes() == CONTENT


@pytest.mark.skipif(os.name != "posix", reason="permissions are those of POSIX")
@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o007, 0o660)])
def test_a_download_has_the_permissions_of_any_new_file(site, umask, mode):
    before = os.umask(umask)
    try:
        assert fetch(site.file("good")).stat().st_mode & 0o777 == mode
    finally:
        os.umask(before)
