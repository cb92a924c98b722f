/* One export, from a PROF directory's raw files to its published results. */
#pragma once

#include "client/export/request.h"

struct parsed;
struct verdict;

/*
 * Writes verdict.json and what the request asks for, which may be nothing, and prints what the user
 * should know of both. Damage in the capture is no failure; it makes `*complete` false.
 */
bool export_capture(const char *path, const struct export_request *request, bool *complete,
                    struct error *error);

/* Cuts a parsed capture down to the part that is asked for, and sets up what the writers read. */
bool export_choose(struct export *export, struct parsed *parsed,
                   const struct export_request *request, const struct verdict *verdict,
                   struct error *error);
