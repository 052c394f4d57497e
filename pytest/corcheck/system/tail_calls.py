"""Finds the jump by which a function ended in a call of a COM method. Such a call has no frame."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path

from corcheck.model.finding import Frame
from corcheck.system import elf, symbols
from corcheck.system.binaries import pe, pe_code

_LONGEST_FUNCTION = 1 << 16
_LONGEST_EPILOGUE = 96  # bytes between the load of the method's address and the jump
_POINTER_SIZE = 8


def place_of(entry: Frame, slot: int) -> Frame | None:
    """In the function at ENTRY, to the method in SLOT of a vtable. None unless one line has it."""
    library = Path(entry.library)
    dll = pe.platform_of(library)
    arch = dll.arch if dll else elf.arch_of(library)
    search = {"x64": _x64_jumps, "arm64": _arm64_jumps}.get(arch or "")
    if not search:
        return None
    code = (pe_code if dll else elf).code_at(library, entry.offset, _LONGEST_FUNCTION)
    places = [Frame(entry.library, entry.offset + at) for at in search(code, slot)]
    frames = symbols.resolve([entry, *places])
    function = frames[entry][-1].symbol
    own = [place for place in places if function and frames[place][-1].symbol == function]
    lines = {tuple((frame.file, frame.line) for frame in frames[place]) for place in own}
    return own[0] if len(lines) == 1 and frames[own[0]][0].line else None


def _x64_jumps(code: bytes, slot: int) -> Iterator[int]:
    """`jmp [vtable + distance]`; or `mov register, [vtable + distance]`, then `jmp register`."""
    distance = slot * _POINTER_SIZE
    mode, size = (0b01, 1) if distance < 0x80 else (0b10, 4)
    operand = b"(.)" + re.escape(distance.to_bytes(size, "little"))
    for jump in re.finditer(b"\xff" + operand, code, re.DOTALL):
        if jump[1][0] >> 3 == mode << 3 | 4:
            yield jump.start()
    for load in re.finditer(b"[\x48\x49\x4c\x4d]\x8b" + operand, code, re.DOTALL):
        register = load[1][0] >> 3 & 7
        call_or_jump = re.compile(b"\xff[%c%c]" % (0xD0 + register, 0xE0 + register))
        use = call_or_jump.search(code, load.end(), load.end() + _LONGEST_EPILOGUE)
        if load[1][0] >> 6 == mode and use and use[0][1] >= 0xE0:
            yield use.start()


def _arm64_jumps(code: bytes, slot: int) -> Iterator[int]:
    """`ldr register, [vtable, distance]`, then `br` before any other branch to a register."""
    words = [word for (word,) in struct.iter_unpack("<I", code[: len(code) & ~3])]
    for at, word in enumerate(words):
        if word >> 10 == 0xF9400000 >> 10 | slot:
            ahead = range(at, min(at + _LONGEST_EPILOGUE // 4, len(words)))
            branch = next((each for each in ahead if words[each] >> 24 == 0xD6), None)
            if branch and words[branch] & 0xFFFFFC1F == 0xD61F0000:
                yield 4 * branch
