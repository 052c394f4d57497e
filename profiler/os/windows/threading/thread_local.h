/* MinGW's gcc reaches a thread-local variable through a call, and its own library for that
 * allocates and takes a lock. Ours gives each variable a place in the DLL's real thread storage:
 *
 *     address = ((char **)gs:0x58)[_tls_index] + the offset in __emutls_v.NAME
 *
 * The offset is 0 until C has first used the variable, on any thread. Variables start as zeros. */
#pragma once

#define CC_THREAD_BLOCKS 0x58     /* in the thread's environment block */
#define CC_THREAD_LOCAL_OFFSET 16 /* in __emutls_v.NAME */

#ifndef __ASSEMBLER__

/* Where another thread has the variable that the calling thread has at `own`; null if it has no
 * storage yet. */
void *cc_thread_local_of(const void *environment_block, const volatile void *own);

#endif
