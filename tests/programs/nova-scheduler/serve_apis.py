"""Serves Keystone or Placement on loopback: HTTP on the given port, and HTTPS with client certificates on the next."""

import socketserver
import ssl
import sys
import threading
from wsgiref.simple_server import WSGIServer, make_server


class Server(socketserver.ThreadingMixIn, WSGIServer):
    daemon_threads = True


name, port = sys.argv[1], int(sys.argv[2])
del sys.argv[1:]
if name == "keystone":
    from keystone.server.wsgi import initialize_public_application as load
else:
    from placement.wsgi import init_application as load

application = load()
context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile="ca.crt")
context.load_cert_chain("tls.crt", "tls.key")
context.verify_mode = ssl.CERT_REQUIRED
secure = make_server("127.0.0.1", port + 1, application, Server)
secure.socket = context.wrap_socket(secure.socket, server_side=True, do_handshake_on_connect=False)
secure.base_environ["HTTPS"] = "on"
threading.Thread(target=secure.serve_forever, daemon=True).start()
plain = make_server("127.0.0.1", port, application, Server)
print("serving", flush=True)
plain.serve_forever()
