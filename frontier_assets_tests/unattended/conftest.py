from frontier_assets_tests.unattended.fixtures import project, provider, world  # noqa: F401
