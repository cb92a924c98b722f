/*
 * What later records refer to: strings, type names and notes. All of it is kept, because a forked
 * child and every later job need it again.
 */
#pragma once

#include "common/record.h"

void dictionary_add_type(uint32_t level, uint32_t type, const char *name, size_t length);

/* A RECORD_STRING by its id or a RECORD_TYPE_NAME by its key, or NULL. It is never freed. */
const char *dictionary_find(enum record_kind kind, uint64_t key);

/* Sends what the present job has not had. */
void dictionary_flush(void);

/* Around a fork. */
void dictionary_lock(void);
void dictionary_unlock(void);
