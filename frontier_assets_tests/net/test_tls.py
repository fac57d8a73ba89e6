import ssl
from datetime import UTC, datetime

import certifi
import pytest
import trustme

from frontier_assets.delivery.stage import check_channels
from frontier_assets.net import tls
from frontier_assets.settings.base import Tls
from frontier_assets_tests.delivery.providers import smtp_server

FEED = '<rss version="2.0"><channel><title>T</title><item><title>A</title><guid>1</guid></item></channel></rss>'
OLDER = "AES256-GCM-SHA384"  # no forward secrecy, so Python leaves it out


@pytest.fixture(scope="module")
def authority():
    return trustme.CA(key_type=trustme.KeyType.RSA)


@pytest.fixture
def site(project, web, authority):
    """Serves a feed with a certificate, and returns a function that gives doctor's verdict under some settings."""

    def serve(certificate, ciphers=None):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        certificate.configure_cert(context)
        if ciphers:
            context.maximum_version = ssl.TLSVersion.TLSv1_2
            context.set_ciphers(ciphers)
        web.socket = context.wrap_socket(web.socket, server_side=True)
        web.routes["/"] = FEED
        source = {"kind": "feed", "url": f"https://127.0.0.1:{web.server_port}/"}
        return lambda **keys: project.configure(sources={"site": source | keys, "other": source}).cli("doctor").output

    authority.cert_pem.write_to_path(project.folder / "root.pem")
    return serve


def test_a_missing_intermediate_is_named_and_mends_one_source_alone(project, site, authority):
    intermediate = authority.create_child_ca()
    certificate = intermediate.issue_cert("127.0.0.1")
    doctor = site(trustme.LeafCert(certificate.private_key_pem.bytes(), certificate.cert_chain_pems[0].bytes(), []))
    (project.folder / "issuer.cer").write_bytes(ssl.PEM_cert_to_DER_cert(intermediate.cert_pem.bytes().decode()))

    said = doctor(ca_file="root.pem")
    assert "chain is incomplete" in said and "sources.site.ca_file" in said and "proxy" not in said
    said = doctor(ca_file="issuer.cer")
    assert "✓ site" in said and "✗ other" in said
    assert "cannot read the ca_file" in doctor(ca_file="absent.pem")
    assert "holds no certificate" in doctor(ca_file="config.yaml")


def test_older_ciphers_are_named_and_still_need_a_trusted_certificate(site, authority):
    doctor = site(authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA), OLDER)

    said = doctor(ca_file="root.pem")
    assert "✗ site" in said and "sources.site.older_ciphers" in said and "proxy" not in said
    assert "✓ site" in doctor(ca_file="root.pem", older_ciphers=True)
    assert "unknown authority" in doctor(older_ciphers=True)


def test_no_setting_accepts_an_expired_certificate(project, site, authority):
    doctor = site(authority.issue_cert("127.0.0.1", not_after=datetime(2020, 1, 1, tzinfo=UTC)))

    assert "certificate has expired" in doctor(ca_file="root.pem", older_ciphers=True)
    project.run()
    assert "bad certificate" in project.new_mail()[0].text


def test_authorities_are_added_to_the_usual_ones(tmp_path, monkeypatch, authority):
    authority.cert_pem.write_to_path(tmp_path / "own.pem")
    trustme.CA().cert_pem.write_to_path(tmp_path / "environment.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "environment.pem"))

    context = tls.context(Tls(ca_file=tmp_path / "own.pem", older_ciphers=True))

    usual = ssl.create_default_context(cafile=certifi.where()).get_ca_certs(binary_form=True)
    assert len(set(context.get_ca_certs(binary_form=True))) >= len(usual) + 2
    assert not [cipher for cipher in context.get_ciphers() if cipher["auth"] == "auth-null" or not cipher["symmetric"]]


@pytest.mark.parametrize("mode", ["starttls", "implicit"])
def test_a_mail_server_takes_the_same_settings(project, authority, mode):
    authority.cert_pem.write_to_path(project.folder / "root.pem")
    project.configure(sources={"notes": {"kind": "capture"}})
    with smtp_server(authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA), mode, OLDER) as provider:

        def check(**keys):
            return check_channels(provider.serve(project, **keys).settings)[0]

        assert "email.older_ciphers" in check(ca_file="root.pem").detail
        assert "email.ca_file" in check(older_ciphers=True).detail
        assert "cannot read the ca_file" in check(ca_file="absent.pem").detail
        assert check(ca_file="root.pem", older_ciphers=True).ok
