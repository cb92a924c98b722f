/* The findings that the console and the charts show. Their wording is the viewer's. */
#pragma once

#include "client/op/board/kernel.h"

/* Cores are uneven when the least and the greatest figure differ by more than this. */
#define BOARD_SPREAD_PERCENT 10

/* Sentences without a full stop, appended unless `advice` has them already. */
void board_advise_frequency(const struct board_kernel *kernel, struct text_list *advice);
void board_advise_units(const struct board_kernel *kernel, struct board_block block,
                        struct text_list *advice);
void board_advise_pipes(const struct board_kernel *kernel, struct board_block block,
                        struct text_list *advice);
void board_advise_occupancy(const struct board_kernel *kernel, struct text_list *advice);

/* Those of the frequency, units and pipes, for all blocks and in order. */
void board_advise_kernel(const struct board_kernel *kernel, struct text_list *advice);
