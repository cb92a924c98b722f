/* Turns the tensors of a framework record into the text of op_summary's columns. */
#pragma once

#include "client/parse/tables.h"
#include "common/bytes.h"

/* Adds the texts to `strings`. False, adding nothing, if the bytes are not whole tensors. */
bool framework_tensors_decode(struct cursor bytes, struct pool *strings, struct tensor_list *list);
