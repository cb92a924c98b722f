/* The way into CANN: what MsprofRegisterCallback does. */
#pragma once

#include "common/ascend/profapi_abi.h"

int32_t registration_add(uint32_t module, profapi_handler handler);
