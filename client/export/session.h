/* What an export says about the capture as a whole. */
#pragma once

#include "client/export/writers.h"

/* From the start of the collection to its end. */
struct interval session_span(const struct capture *capture);

/* A row at the top of the timeline that marks a simulated capture. */
timeline_writer draw_notice;
database_writer store_session;
database_writer store_enums;
