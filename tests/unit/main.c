#include "tests/unit/unit.h"

#include <stdlib.h>

/* Only a hang should reach this, also under a sanitizer on a busy machine. */
enum {
    TIMEOUT_SECONDS = 120
};

static SRunner *runner;

void unit_register(const char *name, const TTest *const *tests, size_t count)
{
    Suite *suite = suite_create(name);
    TCase *test_case = tcase_create(name);

    tcase_set_timeout(test_case, TIMEOUT_SECONDS);
    for (size_t i = 0; i < count; i++)
        tcase_add_test(test_case, tests[i]);
    suite_add_tcase(suite, test_case);
    if (runner)
        srunner_add_suite(runner, suite);
    else
        runner = srunner_create(suite);
}

int main(void)
{
    srunner_run_all(runner, CK_ENV);
    int run = srunner_ntests_run(runner);
    int failed = srunner_ntests_failed(runner);

    srunner_free(runner);
    return run > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
