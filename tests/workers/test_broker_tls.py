"""A real Redis that speaks TLS."""

from contextlib import closing
from pathlib import Path

import pytest
from support.cluster import workers, write_answers
from support.services import SecureRedis

import doryang
from doryang.project import Project
from doryang.workers.broker import Broker, BrokerDown

pytestmark = pytest.mark.usefixtures("postgresql_store")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("IP:127.0.0.1", "", "self.signed"),
        ("IP:127.0.0.1", "?ssl_cert_reqs=required", "self.signed"),
        ("DNS:redis.invalid", "?ssl_ca_certs={}", "mismatch"),
    ],
)
def test_a_wrong_certificate_gets_no_password(name, options, cause, monkeypatch):
    with SecureRedis(name) as redis:
        monkeypatch.setenv("DORYANG_BROKER", redis.url + options.format(redis.certificate))
        with pytest.raises(BrokerDown, match=f"{cause}.*no password was sent.*ssl_ca_certs") as no:
            doryang.evaluate(write_answers(1), workers=True)
        # A worker's consumer makes connections of its own.
        with (
            closing(Broker(Project.open())) as broker,
            broker.app.connection_for_read(transport_options={"max_retries": 0}) as reading,
            pytest.raises(Exception, match=cause),
        ):
            reading.channel()
        assert redis.passwords_received() == 0
    assert redis.password not in str(no.value)


def test_workers_score_through_a_broker_with_a_private_ca(monkeypatch):
    with SecureRedis() as redis:
        Path("ca.pem").write_bytes(redis.certificate.read_bytes())
        monkeypatch.setenv("DORYANG_BROKER", f"{redis.url}?ssl_ca_certs=ca.pem")
        with workers(1):
            run = doryang.evaluate(write_answers(3), "faithfulness", workers=True)
        assert redis.passwords_received() > 0
    assert run.metrics["faithfulness"].scored == 3


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("rediss://127.0.0.1/0?ssl_cert_reqs=none", "always checked"),
        ("rediss://127.0.0.1/0?ssl_check_hostname=false", "always checked"),
        ("rediss://127.0.0.1/0?ssl_ca_certs=missing.pem", "does not exist"),
        ("redis://127.0.0.1/0?ssl_ca_certs=ca.pem", "Begin it with rediss"),
        ("rediss://:open;sesame@127.0.0.1/0", "Percent-encode"),
    ],
)
def test_an_address_that_would_skip_the_check_is_refused(url, message, monkeypatch):
    monkeypatch.setenv("DORYANG_BROKER", url)
    with pytest.raises(doryang.InputError, match=message):
        Broker(Project.open())
