"""Reads the memory of a game's process, through /proc."""

import os


class ProcessMemory:
    def __init__(self) -> None:
        self._pid, self._file = 0, -1

    def read(self, pid: int, address: int, size: int) -> bytes:
        """Empty if the process has since run another program."""
        if pid != self._pid:
            self.close()
            self._file, self._pid = os.open(f"/proc/{pid}/mem", os.O_RDONLY), pid
        if not (data := os.pread(self._file, size, address)) and size:
            self.close()
        return data

    def close(self) -> None:
        if self._pid:
            os.close(self._file)
            self._pid = 0
