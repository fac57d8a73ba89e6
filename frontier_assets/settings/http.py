"""The `http` section, and what every source may set for itself."""

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from frontier_assets.settings.base import CategoryName, Section, Url, Words


class Http(Section):
    timeout: PositiveFloat = 20
    retries: NonNegativeInt = 3
    delay: NonNegativeFloat = 1.0
    per_host: PositiveInt = 2
    proxy: str | None = None
    allow_hosts: Words = ()
    mirrors: dict[Url, Url] = {}
    run_deadline: PositiveFloat = 1200


class BaseSource(Section):
    category: CategoryName
    ttl: NonNegativeFloat = 0
    timeout: PositiveFloat | None = None
    retries: NonNegativeInt | None = None
    delay: NonNegativeFloat | None = None
    proxy: str | None = None
