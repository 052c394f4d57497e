"""How many bad endings a run puts up with. The workers share the count through a directory."""

import contextlib
import hashlib
from dataclasses import dataclass
from pathlib import Path

USUAL = 200
SLOW = 20  # what a hang counts for, since it takes that much longer than a crash


@dataclass(frozen=True)
class Allowance:
    directory: Path
    limit: int

    def spend(self, amount: int) -> None:
        with (self.directory / "spent").open("ab") as ledger:
            ledger.write(b"." * amount)

    def allows_restart(self) -> bool:
        return self._spent() < self.limit

    def allows_start(self) -> bool:
        """Other methods get their chance for longer, since they may have no such trouble."""
        return self._spent() < 2 * self.limit

    def is_first(self, cause: object) -> bool:
        """True for one caller in the whole run."""
        with contextlib.suppress(FileExistsError):
            name = hashlib.sha256(ascii(cause).encode()).hexdigest()
            (self.directory / name).touch(exist_ok=False)
            return True
        return False

    def _spent(self) -> int:
        ledger = self.directory / "spent"
        return ledger.stat().st_size if ledger.exists() else 0
