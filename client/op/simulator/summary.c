#include "client/op/simulator/summary.h"

#include "client/op/result_file.h"
#include "common/json_writer.h"
#include "common/log.h"

#include <stdio.h>

void simulation_summary_print(const struct core_summaries *cores, const struct origin *origin,
                              uint32_t megahertz)
{
    log_info("Simulated times of %s on %s%s:", *origin->kernel ? origin->kernel : "the kernel",
             origin->software_device ? "the software device, as " : "", origin->soc);
    printf("%-20s%-20s%-20s\n", "core_name", "duration_time(us)", "running_time(us)");
    array_each (core, cores) {
        const struct core_times *times = &core->times;

        printf("%-20s%-20g%-20g\n", core->name,
               table_microseconds(times->last_end - times->first_start, megahertz),
               table_microseconds(times->running.ticks, megahertz));
    }
    fflush(stdout);
}

static void put_core(struct json_writer *json, const struct core_summary *core)
{
    const struct core_times *times = &core->times;

    json_open(json, NULL, '{');
    json_put_string(json, "name", core->name);
    json_put_int(json, "instructions", (int64_t)times->instructions);
    json_put_int(json, "first_cycle", (int64_t)times->first_start);
    json_put_int(json, "cycles", (int64_t)(times->last_end - times->first_start));
    json_put_int(json, "running_cycles", (int64_t)times->running.ticks);
    json_open(json, "busy_cycles", '{');
    for (enum pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
        if (times->busy[pipe].ticks)
            json_put_int(json, pipe_rows[pipe].name, (int64_t)times->busy[pipe].ticks);
    json_close(json, '}');
    json_close(json, '}');
}

bool simulation_summary_write(const struct core_summaries *cores, const struct origin *origin,
                              const struct pool *losses, uint32_t megahertz, const char *directory,
                              struct error *error)
{
    struct result_file file;
    struct json_writer json = {.out = result_file_create(&file, directory, SIMULATION_SUMMARY_NAME),
                               .indented = true};

    json_open(&json, NULL, '{');
    origin_put_json(&json, origin);
    json_put_int(&json, "megahertz", megahertz);
    json_open(&json, "losses", '[');
    for (string_id id = 0; id < pool_count(losses); id++)
        json_put_string(&json, NULL, pool_get(losses, id).text);
    json_close(&json, ']');
    json_open(&json, "cores", '[');
    array_each (core, cores)
        put_core(&json, core);
    json_close(&json, ']');
    json_close(&json, '}');
    return result_file_finish(&file, error);
}
