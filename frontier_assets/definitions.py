"""What workspace.yaml loads."""

from frontier_assets.defs.build import build_definitions
from frontier_assets.settings.load import load_settings

defs = build_definitions(load_settings())
