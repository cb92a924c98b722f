/*
 * Walks JSON text without building a tree, for documents too large for one. It finds where values
 * begin and end, and does not check what they hold.
 */
#pragma once

#include "client/base/pool.h"

#include <stdbool.h>

struct json_scan {
    const char *at;
    const char *end;
};

/* Takes the character if it is the next but for white space. */
bool json_scan_take(struct json_scan *scan, char wanted);

/* Inside an object: the next key, without its quotes. False at the end or at damage. */
bool json_scan_key(struct json_scan *scan, struct string *key);

/* The text of the next value, and any comma after it. Some byte always follows the text. */
bool json_scan_value(struct json_scan *scan, struct string *value);

/* Goes to the first item of the document's member `name`, or of a document that is a list itself.
 */
bool json_scan_enter_list(struct json_scan *scan, const char *name);
