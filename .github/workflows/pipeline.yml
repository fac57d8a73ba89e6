# Runs Parallel Frontier with no server. See docs/deploy.md.
name: pipeline

on:
  schedule:
    # The digest. Keep these equal to digest.time and timezone in config/config.yaml.
    - cron: "30 7 * * *"
      timezone: Europe/London
    # The poll. It also sends a digest whose own run was dropped.
    - cron: "17 */4 * * *"
  workflow_dispatch:
    inputs:
      first_run:
        description: Create the store. Without this, an empty database is an error.
        type: boolean
        default: false

# A newer run may replace a waiting one. They all do the same thing, so nothing is lost.
concurrency:
  group: pipeline
  cancel-in-progress: false

permissions:
  contents: read

jobs:
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - name: Refuse to keep the store on this runner
        env:
          TURSO_DATABASE_URL: ${{ secrets.TURSO_DATABASE_URL }}
        run: |
          if [ -z "${TURSO_DATABASE_URL//[[:space:]]/}" ]; then
            echo "::error::This runner's disk will not last. Set the TURSO_DATABASE_URL and TURSO_AUTH_TOKEN secrets."
            exit 1
          fi

      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements.txt

      - name: Install
        run: |
          pip install --only-binary :all: -r requirements.txt
          pip install --no-deps .

      - name: Refuse to write mail to this runner
        shell: python
        run: |
          from frontier_assets.settings.load import load_settings

          if load_settings().email.via == "file":
              print("::error::Nobody would read mail on this disk. Set email.via to postmark, resend or smtp.")
              raise SystemExit(1)

      # A first run leaves this marker, but no file lasts here.
      - name: Expect the store to exist
        if: ${{ !inputs.first_run }}
        run: touch config/config.store

      - name: Collect and send
        run: frontier run --when-due
        env:
          TURSO_DATABASE_URL: ${{ secrets.TURSO_DATABASE_URL }}
          TURSO_AUTH_TOKEN: ${{ secrets.TURSO_AUTH_TOKEN }}
          POSTMARK_SERVER_TOKEN: ${{ secrets.POSTMARK_SERVER_TOKEN }}
          RESEND_API_KEY: ${{ secrets.RESEND_API_KEY }}
          SMTP_PASSWORD: ${{ secrets.SMTP_PASSWORD }}
          TELEGRAM_BOT_TOKEN: ${{ secrets.TELEGRAM_BOT_TOKEN }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
          GITHUB_TOKEN: ${{ github.token }}
          # One line for each ${NAME} in the config.
          JIQIZHIXIN_TOKEN: ${{ secrets.JIQIZHIXIN_TOKEN }}
          PING_URL: ${{ secrets.PING_URL }}
          DAGSTER_DISABLE_TELEMETRY: "1"
