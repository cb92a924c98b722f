/* Requests that belong to no job: status, history and cancel. Each sends its own answer. */
#pragma once

#include "daemon/peer.h"

void inquiry_status(struct peer *peer);
void inquiry_list_jobs(struct peer *peer, uint32_t limit);
void inquiry_cancel(struct peer *peer, uint64_t id);
