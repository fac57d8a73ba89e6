"""CAC's registries of filed algorithms and generative AI services, as rows."""
