/* The user data of each channel, word by word as the driver's layouts have it. */
#include "common/bytes.h"
#include "daemon/plan.h"
#include "tests/unit/unit.h"

#include <stdio.h>

enum {
    A910A = 1,
    A310P = 4,
    A910B = 5,
    A310B = 7,
    A950 = 15,
};

#define PAIR(low, high) ((uint32_t)(high) << 16 | (low))
#define EXPECT(id, period, ...)                                                                    \
    expect(id, period, (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}))

static struct plan plan;
static struct error error;

static Profd__Settings defaults(void)
{
    Profd__Settings settings = PROFD__SETTINGS__INIT;

    settings.task_level = PROFD__TASK_LEVEL__TASK_LEVEL_L1;
    settings.ai_core = true;
    return settings;
}

static Profd__Settings everything(void)
{
    Profd__Settings settings = defaults();

    settings.ai_cpu = settings.l2_cache = true;
    settings.memory_period = 20;
    settings.io_period = 10;
    settings.interconnection_period = 25;
    return settings;
}

static bool make(uint32_t chip, Profd__Settings message)
{
    struct hal_device device = {.chip = chip, .cube_cores = 20, .vector_cores = 40};
    struct plan_settings settings;

    return plan_settings_from(&message, &settings, &error) &&
           plan_make(&settings, &device, &plan, &error);
}

static void expect(uint32_t id, uint32_t period, const uint32_t *words, size_t size)
{
    const struct hal_channel *channel = plan.channels;

    while (channel < plan.channels + plan.channel_count && channel->id != id)
        channel++;
    ck_assert_msg(channel < plan.channels + plan.channel_count, "no channel %u", id);
    ck_assert_uint_eq(channel->period_ms, period);
    ck_assert_uint_eq(channel->user_data_size, size);
    for (size_t i = 0; i < size / sizeof(*words); i++)
        ck_assert_msg(load_u32(channel->user_data, 4 * i) == words[i],
                      "channel %u, offset %zu: %#x", id, 4 * i,
                      load_u32(channel->user_data, 4 * i));
}

/* Peripheral channels are marked with a p. */
static const char *ids_of(enum plan_side side, bool tasks_in_process)
{
    static char text[256];
    struct hal_channel selected[HAL_MAX_CHANNELS];
    size_t count = plan_select(&plan, side, tasks_in_process, selected);
    size_t used = 0;

    text[0] = '\0';
    for (size_t i = 0; i < count; i++)
        used += (size_t)snprintf(text + used, sizeof(text) - used, "%s%u%s", i ? " " : "",
                                 selected[i].id, selected[i].peripheral ? "p" : "");
    return text;
}

START_TEST(task_channels_of_a_910b)
{
    ck_assert(make(A910B, everything()));
    EXPECT(44, 10, 10, 0, 0, 0, 0, 0, 1, 0x86000001, 1);
    EXPECT(50, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0);
    EXPECT(53, 0, 3, 9, 0, 0, 8, PAIR(0x416, 0x417), PAIR(0x9, 0x302), PAIR(0xc, 0x303),
           PAIR(0x54, 0x55), 9, 0, 0, 8, PAIR(0x8, 0xa), PAIR(0x9, 0xb), PAIR(0xc, 0xd),
           PAIR(0x54, 0x55), 0);
    EXPECT(47, 0, 8, 0xf6, 0xfb, 0xfc, 0xbf, 0x90, 0x91, 0x9c, 0x9d);
    EXPECT(132, 100, 100, 1);
    expect(143, 10, NULL, 0);
}
END_TEST

START_TEST(samplers_of_a_910b)
{
    Profd__Settings settings = everything();

    ck_assert(make(A910B, settings));
    EXPECT(1, 20, 20, 0xffffffff, 2, 0, 1);
    EXPECT(8, 20, 20, 1);
    EXPECT(130, 20, 20, 0, 0, 0);
    EXPECT(131, 20, 20, 0, 1, 0);
    EXPECT(142, 20, 20, 0, 0, 0);
    expect(4, 10, NULL, 0);
    expect(129, 10, NULL, 0);
    expect(3, 25, NULL, 0);
    expect(9, 25, NULL, 0);

    settings.llc_writes = true;
    settings.core_period = 50;
    settings.aic_metrics = "Custom:0x8,10";
    ck_assert(make(A910B, settings));
    EXPECT(8, 20, 20, 2);
    EXPECT(54, 0, 3, 0xa, 50, 0xfffff, 2, PAIR(8, 10), 0, 0, 0, 0xa, 50, 0xffffffff, 2, PAIR(8, 10),
           0, 0, 0, 0);
}
END_TEST

START_TEST(channels_of_hwts_chips)
{
    Profd__Settings settings = everything();

    ck_assert(make(A910A, settings));
    EXPECT(47, 0, 8, 0x5b, 0x59, 0x5c, 0x7d, 0x7e, 0x71, 0x79, 0x7c);
    settings.io_period = 0;
    ck_assert(make(A310P, settings));
    EXPECT(45, 0, 0);
    EXPECT(43, 0, 0, 0, 0, 0, 8, 0x8, 0xa, 0x9, 0xb, 0xc, 0xd, 0x54, 0x55, 0);
    EXPECT(47, 0, 8, 0x78, 0x79, 0x77, 0x71, 0x6a, 0x6c, 0x74, 0x62);
    EXPECT(7, 20, 20, 0xffffffff, 2, 0, 1);

    settings.core_period = 10;
    settings.aic_metrics = "ResourceConflictRatio";
    ck_assert(make(A310P, settings));
    EXPECT(43, 10, 1, 26214, 10, 0xfffff, 3, 0x64, 0x65, 0x66, 0, 0, 0, 0, 0, 0);
    ck_assert_str_eq(ids_of(PLAN_IN_DAEMON, true), "43 7p 8p 131p 3p 9p");
}
END_TEST

START_TEST(a_950_has_ten_counters)
{
    Profd__Settings settings = defaults();

    settings.l2_cache = true;
    ck_assert(make(A950, settings));
    EXPECT(53, 0, 3, 9, 0, 0, 9, PAIR(0x501, 0x301), PAIR(0x1, 0x701), PAIR(0x202, 0x203),
           PAIR(0x34, 0x35), 0x714, 9, 0, 0, 9, PAIR(0x501, 0x301), PAIR(0x1, 0x701),
           PAIR(0x202, 0x203), PAIR(0x34, 0x35), 0x714, 0, 0, 0);
    EXPECT(47, 0, 6, 0x00, 0x81, 0x82, 0x83, 0x74, 0x75);
}
END_TEST

START_TEST(each_channel_runs_where_the_driver_serves_it)
{
    ck_assert(make(A910B, everything()) && plan.samples_device);
    ck_assert_str_eq(ids_of(PLAN_IN_PROCESS, true), "44 50 53 132p 47 143p 130p 142p");
    ck_assert_str_eq(ids_of(PLAN_IN_DAEMON, true), "1p 8p 131p 4p 129p 3p 9p");
    ck_assert_str_eq(ids_of(PLAN_IN_PROCESS, false), "143p 130p 142p");

    ck_assert(make(A310B, defaults()) && !plan.samples_device);
    ck_assert_str_eq(ids_of(PLAN_IN_DAEMON, false), "44 50 53 132p");
    ck_assert_str_eq(ids_of(PLAN_IN_DAEMON, true), "");
}
END_TEST

START_TEST(settings_become_switches)
{
    Profd__Settings settings = defaults();

    ck_assert(make(A910B, settings));
    ck_assert_uint_eq(plan.switches, 0x8000000024000847);
    settings.task_level = PROFD__TASK_LEVEL__TASK_LEVEL_OFF;
    settings.ai_core = false;
    settings.without_acl_api = settings.runtime_api = settings.ai_cpu = true;
    settings.hccl = settings.l2_cache = settings.task_memory = true;
    settings.graph_api_levels = 2;
    ck_assert(make(A910B, settings));
    ck_assert_uint_eq(plan.switches, 0x8000000001001338);
}
END_TEST

START_TEST(what_a_chip_lacks_and_what_is_out_of_range_are_refused)
{
    Profd__Settings settings = everything();

    ck_assert(!make(A310P, settings) && strstr(error.text, "--sys-io-profiling"));
    ck_assert(!make(A310B, settings) && strstr(error.text, "--sys-interconnection-profiling"));
    settings.memory_period = 9;
    ck_assert(!make(A910B, settings) && error.code == ERROR_PROTOCOL);
    settings = defaults();
    settings.graph_api_levels = 3;
    ck_assert(!make(A910B, settings) && error.code == ERROR_PROTOCOL);
}
END_TEST

UNIT_SUITE(plan, task_channels_of_a_910b, samplers_of_a_910b, channels_of_hwts_chips,
           a_950_has_ten_counters, each_channel_runs_where_the_driver_serves_it,
           settings_become_switches, what_a_chip_lacks_and_what_is_out_of_range_are_refused)
