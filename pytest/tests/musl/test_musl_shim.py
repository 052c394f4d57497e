"""glibc's libgcc_s on musl, with our shim."""

import subprocess

from corcheck.model.cell import MUSL_X64
from corcheck.product import layout
from corcheck.system import linker
from on_musl import x64_only

pytestmark = x64_only

# Microsoft's musl libraries register their unwind tables like this, and free them during exit().
COUNTS_LOCKS = """
#include <stdio.h>
static int locks;
int pthread_mutex_lock(void *mutex) { locks++; return 0; }
int pthread_mutex_unlock(void *mutex) { return 0; }
__attribute__((weak)) void __register_frame_info(const void *table, void *record);
int main(void)
{
    static const int table[] = {1};
    static void *record[8];
    int before = locks;
    __register_frame_info(table, record);
    printf("%d", locks - before);
}
"""


def test_the_unwinder_locks_its_tables(tmp_path):
    program = tmp_path / "program"
    build = ["musl-gcc", "-w", "-fPIC", "-rdynamic", "-o", program, "-x", "c", "-"]
    subprocess.run(build, input=COUNTS_LOCKS, text=True, check=True)
    preload = f"{layout.shim(MUSL_X64)}:{linker.locate('libgcc_s.so.1', {})}"
    assert subprocess.check_output(program, env={"LD_PRELOAD": preload}) == b"1"
