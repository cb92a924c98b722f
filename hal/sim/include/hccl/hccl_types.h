/* CANN keeps HCCL's types apart from its calls. Here one header has both. */
#include "hccl/hccl.h"
