"""The rows of the speed table that bench/table.py writes, a file for each area, and what they share."""

import os

# Some peers would report to their makers, from a thread that also hangs a forked row.
os.environ.update(CI="true", NNCF_CI="1", ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
