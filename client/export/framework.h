/* PyTorch calls in the timeline and the database. */
#pragma once

#include "client/export/writers.h"

timeline_writer draw_framework;
database_writer store_framework;
