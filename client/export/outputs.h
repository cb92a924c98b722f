/* Runs the writers: every file that an export asks for, several at a time. */
#pragma once

#include "client/base/progress.h"
#include "client/base/stage.h"
#include "client/export/writers.h"

/* The stage gets the files, and any failure. */
void outputs_write(const struct export *export, struct stage *stage, struct progress *progress);
