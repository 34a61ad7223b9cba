// The part of cmocka that the core's tests use, for platforms that it is not packaged for. WebAssembly has no
// longjmp, so the first failure ends the program.
#ifndef SUNDER_TESTS_PLATFORMS_CMOCKA_H
#define SUNDER_TESTS_PLATFORMS_CMOCKA_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void (*CMUnitTestFunction)(void **state);
typedef int (*CMFixtureFunction)(void **state);

struct CMUnitTest {
    const char *name;
    CMUnitTestFunction test_func;
    CMFixtureFunction setup_func, teardown_func;
};

#define print_message(...) printf(__VA_ARGS__)
// Unlike cmocka's, this returns. It prints the line that tests/count_skips.cmake counts.
#define skip() (void)puts("[  SKIPPED ] 1 test(s)")
#define fail_msg(...) (printf("%s:%d: ", __FILE__, __LINE__), printf(__VA_ARGS__), puts(""), exit(1))

#define assert_true(claim) ((claim) ? (void)0 : fail_msg("%s", #claim))
#define assert_false(claim) assert_true(!(claim))
#define assert_null(pointer) assert_true(!(pointer))
#define assert_non_null(pointer) assert_true(pointer)
#define assert_int_equal(a, b) assert_true((uintmax_t)(a) == (uintmax_t)(b))
#define assert_int_not_equal(a, b) assert_true((uintmax_t)(a) != (uintmax_t)(b))
#define assert_ptr_equal(a, b) assert_true((const void *)(a) == (const void *)(b))
#define assert_ptr_not_equal(a, b) assert_true((const void *)(a) != (const void *)(b))
#define assert_string_equal(a, b) assert_true(strcmp(a, b) == 0)
#define assert_memory_equal(a, b, size) assert_true(memcmp(a, b, size) == 0)
#define assert_in_range(value, least, most) \
    assert_true(is_between((uintmax_t)(value), (uintmax_t)(least), (uintmax_t)(most)))

static inline int is_between(uintmax_t value, uintmax_t least, uintmax_t most)
{
    return least <= value && value <= most;
}

static inline int run_group(const char *group, const struct CMUnitTest *tests, size_t count)
{
    for (const struct CMUnitTest *test = tests; test < tests + count; test++) {
        printf("%s: %s\n", group, test->name);
        fflush(stdout);
        assert_int_equal(test->setup_func(NULL), 0);
        test->test_func(NULL);
        assert_int_equal(test->teardown_func(NULL), 0);
    }
    return 0;
}

#define _cmocka_run_group_tests(group, tests, count, set_up, tear_down) run_group(group, tests, count)

#endif
