"""Writes a new key and a self-signed certificate into one file. Usage: certificate.py DOMAIN FILE

SPADE refuses a server without TLS, but checks no certificate.
"""

import sys
from datetime import datetime, timedelta, timezone
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

domain, file = sys.argv[1:]
key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
# A common name holds 64 characters, which a Service's full name can exceed.
name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, domain.split(".")[0])])
now = datetime.now(timezone.utc)
certificate = (
    x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
    .not_valid_before(now - timedelta(days=1))
    .not_valid_after(now + timedelta(days=3650))
    .add_extension(x509.SubjectAlternativeName([x509.DNSName(domain)]), critical=False)
    .sign(key, hashes.SHA256())
)
private = key.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption())
Path(file).write_bytes(private + certificate.public_bytes(Encoding.PEM))
