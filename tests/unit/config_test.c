#include "daemon/config.h"
#include "tests/unit/unit.h"

static uint64_t longest_job_seconds(struct config_source source)
{
    struct config read;
    struct error error;

    ck_assert_msg(config_read(&source, &read, &error), "%s", error.text);
    uint64_t seconds = read.longest_job_seconds;
    config_release(&read);
    return seconds;
}

/* A reload reads the same source again, so this is what holds after one too. */
START_TEST(only_a_private_daemon_without_a_file_lets_a_job_run_for_ever)
{
    ck_assert_uint_eq(longest_job_seconds((struct config_source){NULL, true}), 0);
    ck_assert_uint_eq(longest_job_seconds((struct config_source){"/nonexistent", true}), 86400);
}
END_TEST

UNIT_SUITE(config, only_a_private_daemon_without_a_file_lets_a_job_run_for_ever)
