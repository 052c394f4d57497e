"""Finds LLVM's programs, which distributions keep off the PATH or name by their version."""

import glob
import os
import re
import shutil
import sys


def find(program: str) -> str | None:
    """The one on the PATH, or conda-forge's, or else the newest."""
    patterns = [f"{glob.escape(directory)}/{program}-[0-9]*" for directory in os.get_exec_path()]
    patterns.append(f"/usr/lib/llvm-*/bin/{program}")
    versioned = [path for pattern in patterns for path in glob.glob(pattern)]
    versioned.sort(key=lambda path: int(("0", *re.findall(r"-(\d+)", path))[-1]), reverse=True)
    prefixes = filter(None, (sys.prefix, sys.base_prefix, os.environ.get("CONDA_PREFIX")))
    conda = [f"{prefix}/libexec/llvm/{program}" for prefix in prefixes]
    found = (shutil.which(candidate) for candidate in (program, *conda, *versioned))
    return next((os.path.abspath(path) for path in found if path), None)
