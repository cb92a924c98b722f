/*
 * Board dumps of `msprof op`, ours or the vendor's, to results. A kernel directory is one that
 * holds dump/.
 */
#pragma once

#include "client/op/board/kernel.h"

/*
 * Writes the CSVs, visualize_data.bin and any trace.json beside the directory's dump/, logs what is
 * wrong with the dump and prints the summary. `stamped` puts the time in the names of the CSVs, as
 * a result with several launches has it.
 */
bool board_parse(const char *directory, bool stamped, struct error *error);

struct board_place {
    char *dump;     /* the directory with the dump's files */
    char *relative; /* the kernel directory under the root, such as add/0; empty for the root */
};

struct board_places ARRAY_OF(struct board_place);

/*
 * The dumps under `root`: an OPPROF directory, a part of one, or a dump/. In order of device,
 * kernel and launch. Finding none is ERROR_NOT_FOUND. A link to what cannot be read is no failure,
 * but leaves `error` with ERROR_INCOMPLETE.
 */
bool board_find(const char *root, struct board_places *places, struct error *error);
void board_places_free(struct board_places *places);

/*
 * Parses the dumps into the existing directory `target`, flattened as after a run and with copies
 * of them. `metrics` of 0 asks for those that were collected. A dump that fails is logged and the
 * rest go on; the result is then false.
 */
bool board_export(const struct board_places *places, const char *target, uint32_t metrics,
                  struct error *error);

/* Reads a dump, and neither writes nor logs. `metrics` is as for board_export. */
struct board_kernel *board_load(const char *dump, uint32_t metrics, struct error *error);
void board_free(struct board_kernel *kernel);

/* A metric CSV in memory. Row i is kernel->cores.items[i]; the id columns are left out. */
struct board_column {
    char name[64];
    bool is_count;
    double *values; /* NAN for NA */
};

struct board_table ARRAY_OF(struct board_column);

/* `group` is below OP_METRIC_GROUP_COUNT. */
void board_table_build(const struct board_kernel *kernel, enum op_metric group,
                       struct board_table *table);
void board_table_free(struct board_table *table);

/*
 * The JSON payload of the block of visualize_data.bin that has this type, for the caller to free.
 * NULL if the dump lacks what it needs. Roofline and occupancy are given whenever their events were
 * counted, asked for or not. The code hot spots (types 1, 3 and 4) are only in the file.
 */
char *board_block_json(const struct board_kernel *kernel, unsigned type);

/* visualize_data.bin alone, with every block that the dump can give. */
bool board_write_visualize(const struct board_kernel *kernel, const char *directory,
                           struct error *error);
