"""Which servers are trusted, and why a handshake failed. No setting turns verification off."""

import os
import ssl
from functools import cache
from pathlib import Path

import certifi

from frontier_assets.model import Cause, SourceError
from frontier_assets.settings.base import Tls

# Python's own choices first, then key exchange without forward secrecy, SHA-1 digests and 1024-bit keys.
# All of them still authenticate the server and encrypt.
_OLDER_CIPHERS = "ECDHE+AESGCM:ECDHE+CHACHA20:HIGH:!aNULL:!eNULL:!PSK:!SRP:!MD5:@SECLEVEL=1"
_LEGACY_SERVER_CONNECT = 0x4  # `ssl` names it from Python 3.12
# OpenSSL's codes for an issuer that is missing or unknown, and for a certificate that signs itself.
_NO_KNOWN_AUTHORITY = {2, 18, 19, 20, 21}
_NO_SHARED_CIPHER = ("HANDSHAKE_FAILURE", "INSUFFICIENT_SECURITY", "TOO_SMALL", "LEGACY_RENEG", "WRONG_SIGNATURE_TYPE")
_OLD_PROTOCOL = ("UNSUPPORTED_PROTOCOL", "PROTOCOL_VERSION")
_KEY_TOO_SMALL = {66, 67}


def context(tls: Tls | None = None) -> ssl.SSLContext:
    """Trusts certifi's authorities, the system's, those in SSL_CERT_FILE, and `tls.ca_file`."""
    tls = tls or Tls()
    return _context(tls.ca_file, tls.older_ciphers, os.environ.get("SSL_CERT_FILE"))


@cache
def _context(ca_file: Path | None, older_ciphers: bool, _cert_file: str | None) -> ssl.SSLContext:
    # Not `create_default_context`, which from Python 3.13 refuses many private authorities for their form.
    made = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    made.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # so that a missing intermediate is enough for `ca_file`
    made.load_default_certs()  # OpenSSL reads SSL_CERT_FILE here, in place of the system's file
    made.load_verify_locations(certifi.where())
    if ca_file:
        _add_authority(made, ca_file)
    if older_ciphers:
        made.set_ciphers(_OLDER_CIPHERS)
        made.options |= _LEGACY_SERVER_CONNECT
    return made


def _add_authority(made: ssl.SSLContext, file: Path) -> None:
    """Authorities publish their certificates as DER, and people save them as PEM."""
    try:
        if b"-----BEGIN" in (data := file.read_bytes()):
            made.load_verify_locations(file)
        else:
            made.load_verify_locations(cadata=data)
    except (ssl.SSLError, ValueError):
        raise SourceError(Cause.CERTIFICATE, f"the ca_file {file} holds no certificate") from None
    except OSError as error:
        raise SourceError(Cause.CERTIFICATE, f"cannot read the ca_file {file}: {error.strerror}") from None


def handshake_error(error: BaseException | None, section: str | None) -> SourceError | None:
    """The failure of TLS that lies behind `error`, if one does, with the setting under `section` that mends it."""
    while error and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    if error is None:
        return None
    reason = getattr(error, "reason", None) or ""
    ciphers = f"; set {section}.older_ciphers: true" if section else ""
    if isinstance(error, ssl.SSLCertVerificationError):
        said = f"{reason}: {error.verify_message.rstrip('.')}"
        if error.verify_code in _KEY_TOO_SMALL:
            return SourceError(Cause.CIPHERS, f"its key is one for older ciphers ({said}){ciphers}")
        if error.verify_code not in _NO_KNOWN_AUTHORITY:
            return SourceError(Cause.CERTIFICATE, f"its certificate is not valid ({said})")
        setting = f"{section}.ca_file" if section else "SSL_CERT_FILE"
        problem = f"its certificate chain is incomplete, or from an unknown authority ({said})"
        return SourceError(Cause.CERTIFICATE, f"{problem}; name the issuer's certificate in {setting}")
    if any(part in reason for part in _OLD_PROTOCOL):
        return SourceError(Cause.CIPHERS, f"its ciphers are from before TLS 1.2, which no setting allows ({reason})")
    if any(part in reason for part in _NO_SHARED_CIPHER):
        return SourceError(Cause.CIPHERS, f"it accepts none of our ciphers ({reason}){ciphers}")
    if isinstance(error, ssl.SSLEOFError):
        # Some servers hang up instead of saying that no cipher is shared. So do firewalls.
        hint = f"; if it has only older ciphers, set {section}.older_ciphers: true" if section else ""
        return SourceError(Cause.UNREACHABLE, f"it hung up during the TLS handshake{hint}")
    return None
