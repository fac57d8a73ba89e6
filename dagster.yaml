telemetry:
  enabled: false
nux:
  enabled: false

concurrency:
  runs:
    max_concurrent_runs: 1

# After a power cut, a dead run holds the one slot until it passes this age. Keep it above http.run_deadline.
run_monitoring:
  enabled: true
  max_runtime_seconds: 1800
  poll_interval_seconds: 60

retention:
  schedule:
    purge_after_days: 30
  sensor:
    purge_after_days:
      skipped: 1
      failure: 30
      success: 30

# Nothing is printed, so captured output would only leave empty files behind.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
