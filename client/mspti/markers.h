/* mstx marks and ranges on the host, taken as struct tap describes. */
#pragma once

#include <stdint.h>

void markers_mark(const char *domain, const char *message, void *stream);
uint64_t markers_start_range(const char *domain, const char *message, void *stream);
void markers_end_range(uint64_t id);

/* Forgets the ranges that are open, whose ends will not come to us. */
void markers_give_up(void);

/* In a forked child. */
void markers_forget(void);
