"""s3:// addresses, as far as no store is needed. The rest is in test_s3.py."""

from pathlib import Path

import pytest

import clismo_exp
from clismo_exp.errors import InputError, command


@pytest.fixture(autouse=True)
def no_store(monkeypatch):
    monkeypatch.setattr("pyarrow.fs.S3FileSystem", None)
    monkeypatch.setattr("pyarrow.fs.resolve_s3_region", None)


def test_a_hint_spells_the_address_out():
    assert command("resume", Path("s3://bucket/a/b")) == "clismo-exp resume s3://bucket/a/b"


@pytest.mark.parametrize(
    "address", ["s3://id:hidden@bucket/a", "s3://bucket/a?key=hidden", "s3://bucket", "s3://a/../b"]
)
def test_a_bad_address_is_refused_without_being_shown(shop, clismo_cli, address):
    for arguments in ["run", shop, "--out", address], ["status", address]:
        message = clismo_cli(*arguments, status=2).stderr
        assert "an s3:// address" in message and "hidden" not in message


def test_only_a_study_is_written_to_an_address(shop, run_study, clismo_cli):
    folder, address = run_study(shop, replications=2).folder, "s3://bucket/a"
    for arguments in (
        ["export", folder, address],
        ["fit", "log.csv", "--column", "a", "--out", address],
    ):
        assert "on this machine" in clismo_cli(*arguments, status=2).stderr


def test_a_fit_from_python_is_not_written_to_an_address():
    with pytest.raises(InputError, match="on this machine"):
        clismo_exp.fit("log.csv", "a", out="s3://bucket/a")
