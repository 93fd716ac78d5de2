"""Where a run goes: the address and settings from options, the environment and ray_config.yaml."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from clismo_cluster.errors import ConfigError

CONFIG_NAME = "ray_config.yaml"
_MOST_BYTES = 1 << 20
_SETTINGS = {"address": str, "workers": int, "results": str}
_HOST = r"(?:[\w.-]+|\[[0-9a-fA-F:]+\])"
_ADDRESS = re.compile(
    rf"local|auto|{_HOST}:(?P<port>\d{{1,5}})|https?://{_HOST}(?::(?P<web>\d{{1,5}}))?(?:/[\w./~-]*)?"
)


class Target(NamedTuple):
    """A cluster and how to use it. The token is no part of it: that stays in the environment."""

    address: str = "local"
    workers: int | None = None  # the most tasks in flight; None is one for each CPU
    results: str = "~/clismo-results"  # on the head, for runs through the Jobs API

    @property
    def is_jobs_api(self) -> bool:
        return self.address.startswith(("http://", "https://"))


def find_target(
    address: str | None = None, config: Path | str | None = None, workers: int | None = None
) -> Target:
    """Take each setting from its argument, else RAY_ADDRESS, else the file, else the default."""
    path = Path(config or CONFIG_NAME)
    settings = _read_settings(path) if config or path.is_file() else {}
    if address := address or os.environ.get("RAY_ADDRESS"):
        settings["address"] = address
    if workers is not None:
        settings["workers"] = workers
    target = Target(**settings)
    if target.workers is not None and target.workers < 1:
        raise ConfigError(f"the number of workers must be at least 1, not {target.workers}")
    _check_address(target.address)
    return target


def _check_address(address: str) -> None:
    if "@" in address or "?" in address:  # not echoed, as it may hold a secret
        raise ConfigError("an address cannot hold credentials: put the token in RAY_AUTH_TOKEN")
    match = _ADDRESS.fullmatch(address)
    if not match or not 0 < int(match["port"] or match["web"] or 1) < 65536:
        raise ConfigError(
            f"{address!r} is not a cluster address: use local, auto, HOST:PORT or http://HOST:8265"
        )


def _read_settings(path: Path) -> dict[str, Any]:
    def mapping(value: Any, where: str) -> dict[str, Any]:
        if not isinstance(value, dict | None):
            raise ConfigError(f"{path}: {where} must be a mapping of names to values")
        return value or {}

    metadata = mapping(mapping(_read_yaml(path), "the file").get("metadata"), "metadata")
    section = mapping(metadata.get("clismo"), "metadata.clismo")
    settings = {name: value for name, value in section.items() if value is not None}
    for name, value in settings.items():
        if name not in _SETTINGS:
            known = ", ".join(_SETTINGS)
            raise ConfigError(f"{path}: metadata.clismo has no setting {name!r}; it has {known}")
        if type(value) is not _SETTINGS[name]:
            kind = "a whole number" if _SETTINGS[name] is int else "text"
            raise ConfigError(f"{path}: metadata.clismo.{name} must be {kind}")
    return settings


def _read_yaml(path: Path) -> Any:
    import yaml

    try:
        if path.stat().st_size > _MOST_BYTES:
            raise ConfigError(f"{path} is larger than the limit of 1 MB")
        with path.open("rb") as file:  # from a stream, errors quote no line that may be secret
            return yaml.safe_load(file)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ConfigError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
