/* A register is live from an instruction that touches it to the last that reads that value. */
#include "client/op/simulator/measures.h"
#include "common/text.h"
#include "common/xalloc.h"

#include <ctype.h>
#include <stdlib.h>

typedef uint64_t register_set;

enum {
    MAX_REGISTERS = 64,
    SCALAR_REGISTERS = 32,
};

struct use {
    register_set read;
    register_set written;
    register_set touched_so_far;
};

static register_set only(unsigned long number)
{
    return number < MAX_REGISTERS ? (register_set)1 << number : 0;
}

/* The number of the register whose name begins here: X3, or the 310P's x[3] and xn:0x3. */
static long register_at(const char *at, bool on_310p)
{
    const char *digits = NULL;

    if (at[0] == 'X')
        digits = at + 1;
    else if (on_310p && text_starts_with(at, "x["))
        digits = at + 2;
    else if (on_310p && at[0] == 'x' && islower((unsigned char)at[1]) && at[2] == ':')
        digits = at + 3;
    if (!digits || !isdigit((unsigned char)*digits))
        return -1;
    return strtol(digits, NULL, text_starts_with(digits, "0x") ? 16 : 10);
}

static register_set written_as(enum opcode_role role, unsigned place, unsigned long number)
{
    register_set set = 0;

    if (role == ROLE_WRITES_FOUR && place == 0)
        for (unsigned long i = 0; i < 4; i++)
            set |= only((number + i) % SCALAR_REGISTERS);
    if ((role == ROLE_WRITES_FIRST && place == 0) || (role == ROLE_WRITES_SECOND && place == 1) ||
        (role == ROLE_WRITES_TWO && place <= 1))
        set = only(number);
    return set;
}

static struct use use_of(const struct core_run *run, const struct site *site)
{
    bool on_310p = opcode_is_310p(site_name(run, site));
    struct use use = {0};
    unsigned place = 0;

    for (const char *at = run->details.items + site->detail; *at; at++) {
        long number = register_at(at, on_310p);

        if (number >= 0) {
            register_set written = written_as(site->role, place++, (unsigned long)number);

            use.written |= written;
            use.read |= written ? 0 : only((unsigned long)number);
        }
    }
    return use;
}

/* One pass in the order of addresses: the logs have no program order across pipes. */
void measure_live_registers(struct core_run *run, const struct row_list *order)
{
    struct use *uses = xcalloc(order->count + 1, sizeof(*uses));
    register_set touched = 0, live = 0;

    for (size_t i = 0; i < order->count; i++) {
        uses[i] = use_of(run, &run->sites.items[order->items[i]]);
        uses[i].touched_so_far = touched |= uses[i].read | uses[i].written;
    }
    for (size_t i = order->count; i-- > 0;) {
        register_set here = (live & uses[i].touched_so_far) | uses[i].read | uses[i].written;

        run->sites.items[order->items[i]].measures.live_registers =
            (int16_t)__builtin_popcountll(here);
        live = (live & ~uses[i].written) | uses[i].read;
    }
    free(uses);
}
