"""The value of `export --since`."""

from datetime import UTC, datetime

from corpusal.errors import UsageError

Since = int | datetime | str  # a batch's number or a time


def batch_or_time(since: Since | None) -> tuple[int | None, datetime | None]:
    if since is None or isinstance(since, int):
        return since, None
    if isinstance(since, str) and since.isdecimal() and len(since) < len("20260131"):
        return int(since), None
    try:
        time = datetime.fromisoformat(since) if isinstance(since, str) else since
        return None, time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, OverflowError):
        raise UsageError(
            f"--since takes a batch's number or a date such as 2026-01-31, not {since!r}."
        ) from None
