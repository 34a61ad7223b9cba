// An atomic add, for reference counts.
#pragma once

#ifdef _MSC_VER
long _InterlockedExchangeAdd(long volatile *, long);
#pragma intrinsic(_InterlockedExchangeAdd)
#endif

// Returns the new count.
static inline long atomic_add(long *count, long change)
{
#ifdef _MSC_VER
    return _InterlockedExchangeAdd(count, change) + change;
#else
    return __atomic_add_fetch(count, change, __ATOMIC_ACQ_REL);
#endif
}
