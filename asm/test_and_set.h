/* For the hook library, since Microsoft's compiler has stdatomic.h only as an experiment. */
#pragma once

#ifdef _MSC_VER
long _InterlockedExchange(volatile long *target, long value);
#pragma intrinsic(_InterlockedExchange)
#define CC_TEST_AND_SET(flag) _InterlockedExchange(flag, 1)
#else
#define CC_TEST_AND_SET(flag) __atomic_exchange_n(flag, 1, __ATOMIC_SEQ_CST)
#endif
