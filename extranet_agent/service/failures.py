"""A service outlives a full disk, a locked database or a bug, and says what happened."""

import logging
import sqlite3

from shared.errors import GapferryError
from shared.messages import Message

logger = logging.getLogger(__name__)


def explain(error: Exception) -> Message:
    if isinstance(error, GapferryError):
        return error.message
    if isinstance(error, OSError | sqlite3.OperationalError):
        return Message(f"{error}. Check the disk and its free space.", f"{error}。请检查磁盘及其剩余空间。")
    logger.error("unexpected failure", exc_info=error)
    return Message("Gapferry met an unexpected fault; see its log.", "Gapferry 遇到意外错误，详见日志。")
