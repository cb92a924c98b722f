/* From a request to a job in the queue: its terms, its rights, and a look at its directory. */
#pragma once

#include "daemon/peer.h"

/* Takes `directory_fd`. The answer is sent later, unless this fails. */
bool admission_submit(struct peer *client, const Profd__StartJob *request, int directory_fd,
                      struct error *error);

/* The same for a job that is only a lease on the devices that its process opens. */
bool admission_submit_lease(struct peer *client, const Profd__Lease *request, struct error *error);
