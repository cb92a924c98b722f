#pragma once

#include "client/op/board/board.h"

/* As board_parse, for a loaded kernel and any existing directory. */
bool board_write_results(const struct board_kernel *kernel, const char *directory, bool stamped,
                         struct error *error);
