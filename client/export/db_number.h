/* Numbers in SQLite's record format. */
#pragma once

#include "client/export/table_tree.h"

/* The most columns of a record that is laid down in one go. */
#define DB_INTS_MAX 24

/* SQLite's serial types. Integers of 1 to 4 bytes have their size as type. */
enum {
    DB_TYPE_NULL = 0,
    DB_TYPE_INT48 = 5,
    DB_TYPE_INT64 = 6,
    DB_TYPE_REAL = 7,
    DB_TYPE_ZERO = 8,
    DB_TYPE_TEXT = 13,
};

/* A number as a record holds it: the low `size` bytes of `bits`, the highest first. */
struct db_number {
    uint64_t bits;
    uint8_t type;
    uint8_t size;
};

static inline struct db_number db_number_of_int(int64_t value)
{
    /* By the number of bytes that the value and its sign need. */
    static const uint8_t types[] = {
        DB_TYPE_ZERO, 1, 2, 3, 4, DB_TYPE_INT48, DB_TYPE_INT48, DB_TYPE_INT64, DB_TYPE_INT64};
    static const uint8_t sizes[] = {0, 1, 2, 3, 4, 6, 6, 8, 8};
    unsigned needed = 8 - (unsigned)__builtin_clrsbll(value) / 8 - (value == 0);

    return (struct db_number){(uint64_t)value, types[needed], sizes[needed]};
}

/* As SQLite does, makes a whole number an integer and NaN a NULL. */
static inline struct db_number db_number_of_real(double value)
{
    if (__builtin_fabs(value) < 0x1p62 && value == (double)(int64_t)value)
        return db_number_of_int((int64_t)value);
    if (__builtin_isnan(value))
        return (struct db_number){0, DB_TYPE_NULL, 0};
    return (struct db_number){load_u64(&value, 0), DB_TYPE_REAL, sizeof(value)};
}

/* Backwards, as put_bytes_before writes. The column `null_column`, if there is one, gets NULL. */
static inline uint8_t *put_int_record_before(uint8_t *end, const int64_t *values, size_t count,
                                             size_t null_column)
{
    uint8_t types[DB_INTS_MAX];

    for (size_t i = count; i-- > 0;) {
        struct db_number number = db_number_of_int(values[i]);

        types[i] = i == null_column ? DB_TYPE_NULL : number.type;
        end = put_bytes_before(end, number.bits, i == null_column ? 0 : number.size);
    }
    for (size_t i = count; i-- > 0;)
        *--end = types[i];
    *--end = (uint8_t)(count + 1);
    return end;
}
