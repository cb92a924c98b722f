/* What the console says about a kernel. */
#pragma once

#include "client/op/board/kernel.h"

/* Prints the reports of the console. */
void board_print_summary(const struct board_kernel *kernel, const struct text_list *hottest);

/* OpBasicInfo's columns, each name followed by its value. */
void board_basic_fields(const struct board_kernel *kernel, struct text_list *fields);
