/* msPTI: records of what an Ascend application did, and callbacks around its calls. */
#ifndef MSPTI_H
#define MSPTI_H

#include "mspti_activity.h"
#include "mspti_callback.h"
#include "mspti_cbid.h"
#include "mspti_result.h"

#endif
