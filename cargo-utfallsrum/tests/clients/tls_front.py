"""Puts TLS and a bearer token in front of a catalog on loopback: tls_front.py PORT TOKEN.

It writes certificate.pem, and then prints the port that it listens on. If there is a file
config.json, each table is loaded and created with those properties, as a catalog gives out keys.
"""

import http.client
import http.server
import json
import pathlib
import ssl
import subprocess
import sys

catalog_port, token = sys.argv[1:]


class Front(http.server.BaseHTTPRequestHandler):
    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, answer = 401, b""
        if self.headers["Authorization"] == f"Bearer {token}":
            catalog = http.client.HTTPConnection("127.0.0.1", int(catalog_port))
            catalog.request(self.command, self.path, body, {"Content-Type": "application/json"})
            response = catalog.getresponse()
            status, answer = response.status, response.read()
            config = pathlib.Path("config.json")
            is_commit = self.command == "POST" and "/tables/" in self.path
            if config.exists() and b"metadata-location" in answer and not is_commit:
                answer = json.dumps({**json.loads(answer), "config": json.loads(config.read_text())}).encode()
        self.send_response_only(status)
        self.send_header("Content-Length", len(answer))
        self.end_headers()
        self.wfile.write(answer)

    do_GET = do_HEAD = do_POST = forward


subprocess.run(
    "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -keyout key.pem -out certificate.pem -subj /CN=catalog"
    " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE".split(),
    check=True,
    capture_output=True,
)
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain("certificate.pem", "key.pem")
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Front)
server.socket = tls.wrap_socket(server.socket, server_side=True)
print(server.server_port, flush=True)
server.serve_forever()
