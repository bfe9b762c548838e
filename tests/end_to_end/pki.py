"""Certificates for the tests: those that the program makes, and odd ones from openssl under the same authority."""

import http.client
import socket
import ssl
import subprocess

from conftest import PATIENCE
from web import Web

PASSWORD = "only-the-cluster-knows"


def openssl(*arguments):
    return subprocess.run(["openssl", *map(str, arguments)], capture_output=True, text=True, check=True).stdout


class Authority:
    """A folder from `certificates new`, with the client `desk`."""

    def __init__(self, streamhub, name, *hosts):
        self.folder = streamhub.folder / name
        flags = [word for host in hosts for word in ("--host", host)]
        self.config = streamhub.run("certificates", "new", "--dir", self.folder, "--client", "desk", *flags).stdout
        self.ca = self.folder / "ca.pem"
        self.trust = ("--tls-ca", self.ca)

    def files(self, name):
        return self.folder / f"{name}.pem", self.folder / f"{name}.key"

    def flags(self, name):
        certificate, key = self.files(name)
        return "--tls-cert", certificate, "--tls-key", key

    def issue(self, name, *extensions, days=1, common_name=None):
        """With `days` below zero, it has expired."""
        certificate, key = self.files(name)
        request, settings = key.with_suffix(".csr"), key.with_suffix(".cnf")
        settings.write_text("\n".join(("basicConstraints=CA:FALSE", *extensions)))
        new_key = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", key)
        openssl("req", "-new", *new_key, "-subj", f"/CN={common_name or name}", "-out", request)
        signer = ("-CA", self.ca, "-CAkey", self.folder / "ca.key")
        openssl("x509", "-req", "-in", request, *signer, "-days", days, "-extfile", settings, "-out", certificate)
        return certificate, key

    def context(self, name=None):
        context = ssl.create_default_context(cafile=self.ca)
        if name:
            context.load_cert_chain(*self.files(name))
        return context

    def connect(self, address, name=None):
        host, _, port = address.rpartition(":")
        plain = socket.create_connection((host, int(port)), PATIENCE)
        return self.context(name).wrap_socket(plain, server_hostname=host, suppress_ragged_eofs=False)


def doors(certificate, key):
    return f'[tls]\ncertificate = "{certificate}"\nkey = "{key}"\n'


def https(pki, address, name=None):
    web = Web(address)
    web.connection = http.client.HTTPSConnection(address, timeout=PATIENCE, context=pki.context(name))
    return web


def logs(process, text):
    process.wait_until(lambda: text in process.err.read_text())
