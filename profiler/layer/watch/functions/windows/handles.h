/* What makes and closes handles. layer/watch/functions.h explains the rows. */
#define CC_OPENER(name, count, ...) CC_FUNCTION(name, int32_t, CC_WORDS_##count, CC_PASS_##count)
CC_NATIVE_OPENERS(CC_OPENER)
#undef CC_OPENER
CC_FUNCTION(NtCreateUserProcess, int32_t, CC_WORDS_11, CC_PASS_11)
CC_FUNCTION(NtDuplicateObject, int32_t, CC_WORDS_7, CC_PASS_7)
CC_FUNCTION(NtClose, int32_t, (void *handle), (handle))

CC_FUNCTION(CreateFileA, void *, CC_WORDS_7, CC_PASS_7)
CC_FUNCTION(CreateFileW, void *, CC_WORDS_7, CC_PASS_7)
CC_FUNCTION(CreateFile2, void *, CC_WORDS_5, CC_PASS_5)
CC_FUNCTION(accept, uintptr_t, CC_WORDS_3, CC_PASS_3)
CC_FUNCTION(WSAAccept, uintptr_t, CC_WORDS_5, CC_PASS_5)
CC_FUNCTION(CloseHandle, int32_t, (void *handle), (handle))
CC_FUNCTION(RegCloseKey, int32_t, (void *handle), (handle))
CC_FUNCTION(closesocket, int32_t, (void *handle), (handle))
