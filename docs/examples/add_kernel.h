/* z = x + y on 8 vector cores. */
#pragma once

#include "example.h"

/* Its arguments are a struct add_arguments, each ADD_LENGTH values of device memory. */
struct sim_operator add_operator(void);
