// The core asks __builtin_cpu_supports() for AVX2. That reads a variable of the compiler's runtime, which
// Zig's lacks.
#ifdef __x86_64__
#include <cpuid.h>

#define FEATURE_AVX2 (1u << 10)

struct cpu_model {
    unsigned vendor, type, subtype, features;
} __cpu_model; // NOLINT(bugprone-reserved-identifier): the compiler chose the name.

__attribute__((constructor)) static void detect_avx2(void)
{
    unsigned a, b, c, d, saved_registers = 0;
    if (__get_cpuid(1, &a, &b, &c, &d) && c & bit_OSXSAVE)
        __asm__("xgetbv" : "=a"(saved_registers), "=d"(d) : "c"(0));
    // The system must save the XMM and the YMM registers.
    if ((saved_registers & 6) == 6 && __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_AVX2)
        __cpu_model.features = FEATURE_AVX2;
}
#endif
