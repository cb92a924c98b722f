/* What limits a kernel, from its nearest roof and its busiest pipe. */
#pragma once

#include "client/op/board/kernel.h"

/* Appends the Roofline's verdict and what it rests on; nothing if the dump lacks what it needs. */
void board_explain_bottleneck(const struct board_kernel *kernel, struct text_list *lines);
