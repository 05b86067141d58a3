"""Metrics that are the user's own: functions, programs and imported scores."""

METRICS = {
    "python": "function.entry:python",
    "command": "command:command",
    "imported": "imported:imported",
}
