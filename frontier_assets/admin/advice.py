"""The setting that is most likely to mend each kind of failure."""

from frontier_assets.model import Cause

_PROXY = "Set sources.{name}.proxy to a proxy that the site accepts, or map its origin in http.mirrors."
_REPORT = "Run `frontier doctor {name} --save DIR` and attach the saved replies to a bug report."
_ADVICE = {
    Cause.BLOCKED: f"The site refuses this machine. {_PROXY}",
    Cause.UNREACHABLE: f"Check the address and this machine's network. {_PROXY}",
    Cause.TIMEOUT: f"Raise sources.{{name}}.timeout. {_PROXY}",
    Cause.MOVED: "Find the new address in a browser, and change it under sources.{name}. The gap is caught up.",
    Cause.RESTRUCTURED: "The page is not as expected. If it has moved, change the address; if not, set `selectors`.",
    Cause.EMPTY: "Open the address in a browser. If a script draws the page, use the address that the script fetches.",
    Cause.NOT_A_FEED: "`frontier add SITE` looks for the site's feed. If it has none, use `kind: recipe`.",
    Cause.EXTRACTION: "Compare sources.{name}.extract with the page; `--save DIR` keeps the page as it was served.",
    Cause.RATE_LIMITED: "Raise sources.{name}.delay or sources.{name}.ttl, or give the service a token in .env.",
    Cause.REFUSED_ADDRESS: "If the host is private and you trust it, list it in http.allow_hosts.",
    Cause.NEEDS_SECRET: "Set it in .env or the environment.",
    Cause.OUT_OF_TIME: "Raise http.run_deadline, or lower http.delay.",
    Cause.HTTP_ERROR: "The server has a fault of its own. Try again later.",
    Cause.TRUNCATED: f"Try again, or raise sources.{{name}}.retries. {_PROXY}",
    Cause.MALFORMED: f"If it is your own file, save it as the message says. If not, try again later. {_REPORT}",
    Cause.TOO_LARGE: "Use an address that returns less; the limits are far above ordinary use.",
}


def advice(cause: Cause, source: str) -> str:
    return _ADVICE.get(cause, _REPORT).format(name=source)
