"""Sets up a project folder: the starter config, the capture file and a Dagster home. It never overwrites."""

from collections.abc import Iterator
from pathlib import Path

from dotenv import dotenv_values, set_key

from frontier_assets.settings.load import DEFAULT_PATH

STARTER = Path(__file__).parent.with_name("starter")


def set_up(folder: Path, config: Path) -> Iterator[tuple[Path, bool]]:
    """Yields each file, and whether it had to be written."""
    home = folder / ".dagster"
    # `dg` wants a module in the project's own folder. The checkout has one, and its settings are in pyproject.toml.
    for_dg = () if (folder / "frontier_assets").is_dir() else ("dg.toml", "definitions.py")
    for path, starter in (
        (config, "config.yaml"),
        (config.with_name("capture.md"), "capture.md"),
        (folder / "workspace.yaml", "workspace.yaml"),
        *((folder / name, name) for name in for_dg),
        (home / "dagster.yaml", "dagster.yaml"),
    ):
        if missing := not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes((STARTER / starter).read_bytes())
        yield path, missing

    env = folder / ".env"
    wanted = {"DAGSTER_HOME": home} | ({} if config == folder / DEFAULT_PATH else {"FRONTIER_CONFIG": config})
    unset = wanted.keys() - dotenv_values(env, encoding="utf-8-sig")
    for name in sorted(unset):
        if not env.exists():
            env.touch(mode=0o600)  # secrets go here
        set_key(env, name, str(wanted[name]))
    yield env, bool(unset)
