// A count of owners that threads may change at once.
#ifndef SUNDER_BASE_COUNTER_H
#define SUNDER_BASE_COUNTER_H

#ifdef _MSC_VER
long _InterlockedExchangeAdd(long volatile *, long);
#pragma intrinsic(_InterlockedExchangeAdd)
#endif

// Returns the new count.
static inline long atomic_add(long *owners, long change)
{
#ifdef _MSC_VER
    return _InterlockedExchangeAdd(owners, change) + change;
#else
    return __atomic_add_fetch(owners, change, __ATOMIC_ACQ_REL);
#endif
}

#endif
