"""Assets, checks, jobs and triggers. The only importer of Dagster; the work is done by each subject's stage."""
