/* simctl: shows the state of a simulated machine and sets faults on its devices while they run. */
#include "common/error.h"
#include "common/text.h"
#include "hal/sim/machine/machine.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    EXIT_USAGE = 2
};

static const char usage[] =
    "usage: simctl MACHINE create DEVICES [CHIP]\n"
    "       simctl MACHINE DEVICE|all status\n"
    "       simctl MACHINE DEVICE hold=CHANNEL\n"
    "       simctl MACHINE DEVICE|all SETTING...\n"
    "\n"
    "DEVICE is a physical id. status prints JSON. hold lasts until standard input ends.\n"
    "\n"
    "  own-tasks-only   a channel shows only the tasks of the process that started it\n"
    "  mute=CHANNEL     the channel gives nothing\n"
    "  withhold=CHANNEL the driver does not offer the channel\n"
    "  hang=CALL        the driver call, such as prof_stop, blocks until cleared\n"
    "  fail=CALL:CODE   the driver call returns CODE\n"
    "  slow-stop=MS     prof_stop takes this much longer\n"
    "  vanish           the device is gone\n"
    "  ring-bytes=N     host rings overflow at N bytes\n"
    "  stall-reads      host rings fill, but nothing new can be read\n"
    "  clear            removes every fault\n";

static const char *const call_names[CALL_COUNT] = {
#define X(id, function) #function,
    FAULT_CALLS(X)
#undef X
};

static _Noreturn void fail(int status, const char *subject, const char *problem)
{
    char shown[256];

    text_printable(shown, sizeof(shown), subject);
    fprintf(stderr, "simctl: %s: %s%s\n", shown, problem,
            status == EXIT_USAGE ? "; see simctl --help" : "");
    exit(status);
}

static uint32_t number_up_to(const char *text, uint32_t most, const char *problem)
{
    uint64_t number;

    if (!text_to_u64(text, &number) || number > most)
        fail(EXIT_USAGE, text, problem);
    return (uint32_t)number;
}

static unsigned channel_named(const char *text)
{
    return number_up_to(text, DRIVER_MAX_CHANNELS - 1, "not a channel id");
}

static enum fault_call call_named(const char *text, size_t length)
{
    for (enum fault_call call = 0; call < CALL_COUNT; call++) {
        if (strlen(call_names[call]) == length && strncmp(call_names[call], text, length) == 0)
            return call;
    }
    fail(EXIT_USAGE, text, "not a driver call that can hang or fail");
}

static void set_failure(struct faults *faults, const char *value)
{
    const char *code = strchr(value, ':');

    if (!code)
        fail(EXIT_USAGE, value, "expected CALL:CODE");
    bool negative = code[1] == '-';
    int32_t size = (int32_t)number_up_to(code + 1 + negative, INT32_MAX, "not a result code");
    faults->calls[call_named(value, (size_t)(code - value))].result = negative ? -size : size;
}

/* The text after "name=", or NULL if the setting is another. */
static const char *value_of(const char *setting, const char *name)
{
    size_t length = strlen(name);

    return strncmp(setting, name, length) == 0 && setting[length] == '=' ? setting + length + 1
                                                                         : NULL;
}

static void apply_value(struct faults *faults, const char *setting, const char *value)
{
    if (value_of(setting, "mute"))
        faults->muted[channel_named(value)] = true;
    else if (value_of(setting, "withhold"))
        faults->withheld[channel_named(value)] = true;
    else if (value_of(setting, "hang"))
        faults->calls[call_named(value, strlen(value))].hangs = true;
    else if (value_of(setting, "fail"))
        set_failure(faults, value);
    else if (value_of(setting, "slow-stop"))
        faults->slow_stop_ms = number_up_to(value, UINT32_MAX, "not a number of milliseconds");
    else if (value_of(setting, "ring-bytes"))
        faults->ring_bytes = number_up_to(value, DRIVER_RING_BYTES, "not a size up to 4190208");
    else
        fail(EXIT_USAGE, setting, "unknown setting");
}

static void apply(struct faults *faults, const char *setting)
{
    const char *equals = strchr(setting, '=');

    if (text_equal(setting, "clear"))
        memset(faults, 0, sizeof(*faults));
    else if (text_equal(setting, "own-tasks-only"))
        faults->own_tasks_only = true;
    else if (text_equal(setting, "vanish"))
        faults->vanished = true;
    else if (text_equal(setting, "stall-reads"))
        faults->stall_reads = true;
    else if (equals)
        apply_value(faults, setting, equals + 1);
    else
        fail(EXIT_USAGE, setting, "unknown setting");
}

static void print_channels(const struct machine *machine, unsigned device)
{
    const char *separator = "";

    for (unsigned id = 0; id < DRIVER_MAX_CHANNELS; id++) {
        bool running = machine_is_claimed(machine, device, CLAIM_CHANNEL, id, 1);
        struct channel_totals totals;

        machine_read_totals(machine, device, id, &totals);
        if (!running && totals.starts == 0)
            continue;
        printf("%s\"%u\":{\"running\":%s,\"starts\":%" PRIu64 ",\"records\":%" PRIu64 "}",
               separator, id, running ? "true" : "false", totals.starts, totals.records);
        separator = ",";
    }
}

static void print_status(const struct machine *machine, unsigned device)
{
    struct lane_head heads[MACHINE_LANES];
    unsigned processes = 0;
    uint64_t tasks = 0;

    machine_read_lane_heads(machine, device, heads);
    for (unsigned lane = 0; lane < MACHINE_LANES; lane++) {
        processes += machine_is_claimed(machine, device, CLAIM_LANE, lane, 1);
        tasks += heads[lane].tasks;
    }
    printf("{\"device\":%u,\"processes\":%u,\"tasks\":%" PRIu64 ",\"channels\":{", device,
           processes, tasks);
    print_channels(machine, device);
    puts("}}");
}

static void hold(const struct machine *machine, unsigned device, const char *channel)
{
    if (!machine_claim(machine, device, CLAIM_CHANNEL, channel_named(channel)))
        fail(EXIT_BUSY, channel, "another process holds this channel");
    puts("holding");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
}

static void set_faults(const struct machine *machine, unsigned device, char **settings)
{
    struct faults faults;

    machine_read_faults(machine, device, &faults);
    for (; *settings; settings++)
        apply(&faults, *settings);
    if (!machine_write_faults(machine, device, &faults))
        fail(EXIT_FAILURE, "cannot write the machine", strerror(errno));
    machine_ring_bell(machine, device);
}

static void open_or_fail(struct machine *machine, const char *path, unsigned new_devices,
                         const struct sim_chip *new_chip)
{
    const char *problem = machine_open(machine, path, new_devices, new_chip);

    if (problem)
        fail(EXIT_FAILURE, path, problem);
}

static void create(const char *path, const char *devices, const char *chip_name)
{
    static const char range[] = "a machine has 1 to 64 devices";
    unsigned count = number_up_to(devices, DRIVER_MAX_DEVICES, range);
    const struct sim_chip *chip = chip_name ? sim_chip_named(chip_name) : sim_chip_default();
    struct machine machine;

    if (!chip)
        fail(EXIT_USAGE, chip_name, SIM_CHIP_CHOICES);
    if (count == 0)
        fail(EXIT_USAGE, devices, range);
    open_or_fail(&machine, path, count, chip);
    if (machine.device_count != count || machine.chip != chip)
        fail(EXIT_FAILURE, path, "exists, with other devices");
}

static void control(const char *path, const char *target, char **words)
{
    bool all = text_equal(target, "all");
    const char *held = all || words[1] ? NULL : value_of(words[0], "hold");
    struct machine machine;

    open_or_fail(&machine, path, 0, sim_chip_default());
    unsigned last = machine.device_count - 1;
    unsigned first = all ? 0 : number_up_to(target, last, "not a device of this machine");
    for (unsigned device = first; device <= (all ? last : first); device++) {
        if (held)
            hold(&machine, device, held);
        else if (!words[1] && text_equal(words[0], "status"))
            print_status(&machine, device);
        else
            set_faults(&machine, device, words);
    }
}

int main(int argc, char **argv)
{
    enum {
        MACHINE = 1,
        TARGET,
        FIRST_WORD
    };

    if (argc <= FIRST_WORD) {
        bool asked = argc == 2 && text_equal(argv[1], "--help");

        fputs(usage, asked ? stdout : stderr);
        return asked ? EXIT_SUCCESS : EXIT_USAGE;
    }
    if (text_equal(argv[TARGET], "create") && argc <= FIRST_WORD + 2)
        create(argv[MACHINE], argv[FIRST_WORD], argv[FIRST_WORD + 1]);
    else
        control(argv[MACHINE], argv[TARGET], argv + FIRST_WORD);
    return EXIT_SUCCESS;
}
