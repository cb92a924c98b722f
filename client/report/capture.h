/* The parts of a page that show PROF directories. */
#pragma once

#include "client/report/contents.h"

void captures_write(struct contents *contents, const struct report_input *input);
