"""Assets, checks, jobs, schedules and sensors. The only importer of Dagster; the work is in `pipeline`."""
