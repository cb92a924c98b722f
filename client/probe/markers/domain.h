/*
 * mstx domains. One is made once for its name and never freed, since every library that creates
 * that name shares it. NULL is the default domain.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct domain;

struct domain *domain_create(const char *name);
const char *domain_name(const struct domain *domain);

/* The id of its name in hash_dic. */
uint64_t domain_id(struct domain *domain);

/* Whether the job of this generation, which is not 0, takes its markers. */
bool domain_is_wanted(struct domain *domain, uint32_t generation);
