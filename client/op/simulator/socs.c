#include "client/op/simulator/socs.h"

#include "client/base/array.h"
#include "common/ascend/op_socs.h"

#include <strings.h>

/* The first name stands for the folder. A clock of 0 is the one that the board's table has. */
static const struct soc_group {
    enum simulated_family family;
    uint32_t megahertz;
    const char *folder;
    const char *names[24];
} groups[] = {
    {SIMULATED_A2,
     0,
     "dav_2201",
     {"Ascend910B1", "Ascend910B2", "Ascend910B2C", "Ascend910B3", "Ascend910B4", "Ascend910B4-1",
      "Ascend910_9362", "Ascend910_9372", "Ascend910_9381", "Ascend910_9382", "Ascend910_9391",
      "Ascend910_9392"}},
    {SIMULATED_310P,
     0,
     "dav_2002",
     {"Ascend310P1", "Ascend310P2", "Ascend310P3", "Ascend310P4", "Ascend310P5", "Ascend310P7"}},
    {SIMULATED_OTHER, 1224, "dav_3002", {"Ascend310B1", "Ascend310B2", "Ascend310B3"}},
    {SIMULATED_OTHER, 500, "dav_3002", {"Ascend310B4"}},
    {SIMULATED_950,
     1800,
     "dav_3510",
     {"Ascend950PR_9599", "Ascend950DT_9591", "Ascend950DT_9592", "Ascend950DT_9595",
      "Ascend950DT_9596", "Ascend950DT_95A1", "Ascend950DT_95A2"}},
    {SIMULATED_950,
     1650,
     "dav_3510",
     {"Ascend950PR_950z", "Ascend950PR_9579", "Ascend950PR_957b", "Ascend950PR_957c",
      "Ascend950PR_957d", "Ascend950PR_9589", "Ascend950PR_958b"}},
    {SIMULATED_950,
     1650,
     "dav_3510",
     {"Ascend950DT_950x", "Ascend950DT_950y", "Ascend950DT_9571", "Ascend950DT_9572",
      "Ascend950DT_9573", "Ascend950DT_9574", "Ascend950DT_9575", "Ascend950DT_9576",
      "Ascend950DT_9577", "Ascend950DT_9578", "Ascend950DT_9581", "Ascend950DT_9582",
      "Ascend950DT_9583", "Ascend950DT_9584", "Ascend950DT_9585", "Ascend950DT_9586",
      "Ascend950DT_9587", "Ascend950DT_9588"}},
};

static struct simulated_soc describe(const struct soc_group *group, const char *name)
{
    struct op_soc board = {.megahertz = group->megahertz};

    if (!group->megahertz)
        op_soc_find(name, 0, &board);
    return (struct simulated_soc){name, group->family, board.megahertz, group->folder};
}

bool simulated_soc_find(const char *name, struct simulated_soc *soc, struct error *error)
{
    struct byte_list known = {0};

    for (const struct soc_group *group = groups; group < groups + COUNT_OF(groups); group++) {
        for (const char *const *member = group->names; *member; member++) {
            if (strcasecmp(name, *member) == 0 || strcasecmp(name, group->folder) == 0) {
                *soc = describe(group, *member);
                array_free(&known);
                return true;
            }
            bytes_append(&known, known.count ? ", " : "");
            bytes_append(&known, *member);
        }
    }
    error_format(error, ERROR_INVALID, "Unknown SoC version '%.64s'. The known ones are %.*s.",
                 name, (int)known.count, known.items);
    array_free(&known);
    return false;
}
