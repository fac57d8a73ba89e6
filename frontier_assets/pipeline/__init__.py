"""One plain function per stage. Stages own transactions and know nothing of Dagster."""
