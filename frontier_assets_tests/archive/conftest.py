from frontier_assets_tests.enrich.conftest import arxiv, desk  # noqa: F401
