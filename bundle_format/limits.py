"""The format's limits. Writer and reader enforce the same ones."""

KIB = 1 << 10
MIB = 1 << 20

FORMAT = 1

HEAD_BYTES = 4 * MIB
HISTORY = 4096
VOLUMES = 9999
VOLUME_BYTES = 1024 * MIB
"""Packed or unpacked."""
BLOB_BYTES = 256 * MIB
RECORD_BYTES = 1 * MIB
RECORDS_BYTES = 16 * MIB
"""One volume's records.jsonl, which a reader holds in memory."""
VOLUME_RECORDS = 20_000
VOLUME_BLOBS = 100_000
WINDOW_BYTES = 8 * MIB
STATEMENT_BYTES = 64 * KIB
STATEMENTS = 500
RECIPIENTS = 256
NUMBER = (1 << 53) - 1
"""The highest sequence, export or epoch number: what every JSON reader holds exactly."""
