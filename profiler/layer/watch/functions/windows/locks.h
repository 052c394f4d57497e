/* Locks, waits and suspensions. layer/watch/functions.h explains the rows. */
CC_PROCEDURE(EnterCriticalSection, (void *lock), (lock))
CC_FUNCTION(TryEnterCriticalSection, int, (void *lock), (lock))
CC_PROCEDURE(LeaveCriticalSection, (void *lock), (lock))
CC_PROCEDURE(InitializeCriticalSection, (void *lock), (lock))
CC_FUNCTION(InitializeCriticalSectionAndSpinCount, int, (void *lock, uint32_t spins), (lock, spins))
CC_FUNCTION(InitializeCriticalSectionEx, int, (void *lock, uint32_t spins, uint32_t flags),
            (lock, spins, flags))
CC_PROCEDURE(DeleteCriticalSection, (void *lock), (lock))

CC_PROCEDURE(AcquireSRWLockExclusive, (void *lock), (lock))
CC_PROCEDURE(AcquireSRWLockShared, (void *lock), (lock))
CC_FUNCTION(TryAcquireSRWLockExclusive, uint8_t, (void *lock), (lock))
CC_FUNCTION(TryAcquireSRWLockShared, uint8_t, (void *lock), (lock))
CC_PROCEDURE(ReleaseSRWLockExclusive, (void *lock), (lock))
CC_PROCEDURE(ReleaseSRWLockShared, (void *lock), (lock))
CC_PROCEDURE(InitializeSRWLock, (void *lock), (lock))

CC_FUNCTION(SleepConditionVariableCS, int, (void *condition, void *lock, uint32_t limit),
            (condition, lock, limit))
CC_FUNCTION(SleepConditionVariableSRW, int,
            (void *condition, void *lock, uint32_t limit, uint32_t flags),
            (condition, lock, limit, flags))

CC_FUNCTION(WaitForSingleObject, uint32_t, (void *handle, uint32_t limit), (handle, limit))
CC_FUNCTION(WaitForSingleObjectEx, uint32_t, (void *handle, uint32_t limit, int is_alertable),
            (handle, limit, is_alertable))
CC_FUNCTION(WaitForMultipleObjects, uint32_t,
            (uint32_t count, void *const *handles, int needs_all, uint32_t limit),
            (count, handles, needs_all, limit))
CC_FUNCTION(WaitForMultipleObjectsEx, uint32_t,
            (uint32_t count, void *const *handles, int needs_all, uint32_t limit, int is_alertable),
            (count, handles, needs_all, limit, is_alertable))
CC_FUNCTION(ReleaseMutex, int, (void *mutex), (mutex))

CC_FUNCTION(SuspendThread, uint32_t, (void *thread), (thread))
CC_FUNCTION(ResumeThread, uint32_t, (void *thread), (thread))
CC_FUNCTION(HeapLock, int, (void *heap), (heap))
CC_FUNCTION(HeapUnlock, int, (void *heap), (heap))

/* These load libraries, or wait for what does. */
CC_FUNCTION(FreeLibrary, int, (void *library), (library))
CC_FUNCTION(CoInitialize, int32_t, (void *reserved), (reserved))
CC_FUNCTION(CoInitializeEx, int32_t, (void *reserved, uint32_t model), (reserved, model))
CC_FUNCTION(CoCreateInstance, int32_t, CC_WORDS_5, CC_PASS_5)
CC_FUNCTION(CreateProcessA, int, CC_WORDS_10, CC_PASS_10)
CC_FUNCTION(CreateProcessW, int, CC_WORDS_10, CC_PASS_10)
