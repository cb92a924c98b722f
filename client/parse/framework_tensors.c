#include "client/parse/framework_tensors.h"

#include "client/parse/decimal.h"
#include "common/framework_record.h"

#define MORE_TEXT "..."
#define UNKNOWN_TEXT "?"

/* By c10::ScalarType, spelled as the same types are for operators on the NPU. */
/* clang-format off */
static const char *const dtype_names[] = {
    "UINT8", "INT8", "INT16", "INT32", "INT64", "FLOAT16", "FLOAT", "DOUBLE", "DT_COMPLEX32",
    "COMPLEX64", "COMPLEX128", "BOOL", "QINT8", "QUINT8", "QINT32", "DT_BF16", "QUINT4X2",
    "QUINT2X4", "BITS1X8", "BITS2X4", "BITS4X2", "BITS8", "BITS16", "DT_FLOAT8_E5M2",
    "DT_FLOAT8_E4M3FN", "FLOAT8_E5M2FNUZ", "FLOAT8_E4M3FNUZ", "UINT16", "UINT32", "UINT64",
    [44] = "DT_FLOAT8_E8M0", "FLOAT4_E2M1FN_X2",
};
/* clang-format on */

static void append_dtype(struct byte_list *text, uint8_t dtype)
{
    if (dtype < COUNT_OF(dtype_names) && dtype_names[dtype])
        bytes_append(text, dtype_names[dtype]);
    else if (dtype == FRAMEWORK_DTYPE_UNKNOWN)
        bytes_append(text, UNKNOWN_TEXT);
    else
        decimal_append(text, "TORCH_DTYPE_", dtype);
}

static bool read_dimension(struct cursor *bytes, uint64_t *size)
{
    uint8_t digit;

    *size = 0;
    for (unsigned place = 0; place < FRAMEWORK_MAX_DIGITS && cursor_read(bytes, &digit, 1);
         place++) {
        *size |= (uint64_t)(digit & ~FRAMEWORK_DIGIT_CONTINUES) << place * FRAMEWORK_DIGIT_BITS;
        if (!(digit & FRAMEWORK_DIGIT_CONTINUES))
            return true;
    }
    return false;
}

static bool append_shape(struct byte_list *text, struct cursor *bytes)
{
    uint8_t rank;
    uint64_t size;

    if (!cursor_read(bytes, &rank, 1))
        return false;
    if (rank == FRAMEWORK_RANK_UNKNOWN) {
        bytes_append(text, UNKNOWN_TEXT);
        return true;
    }
    for (unsigned dimension = 0; dimension < rank; dimension++) {
        if (!read_dimension(bytes, &size))
            return false;
        decimal_append(text, dimension ? "," : "", (int64_t)size);
    }
    return true;
}

static bool append_tensors(struct byte_list *shapes, struct byte_list *types, struct cursor bytes)
{
    const char *separator = "";

    for (uint8_t dtype; cursor_read(&bytes, &dtype, 1); separator = ";") {
        bytes_append(shapes, separator);
        bytes_append(types, separator);
        if (dtype == FRAMEWORK_MORE_TENSORS) {
            bytes_append(shapes, MORE_TEXT);
            bytes_append(types, MORE_TEXT);
            return bytes.left == 0;
        }
        append_dtype(types, dtype);
        if (!append_shape(shapes, &bytes))
            return false;
    }
    return true;
}

bool framework_tensors_decode(struct cursor bytes, struct pool *strings, struct tensor_list *list)
{
    struct byte_list shapes = {0}, types = {0};
    bool sound = append_tensors(&shapes, &types, bytes);

    *list = (struct tensor_list){STRING_NA, STRING_NA, STRING_NA};
    if (sound && types.count) {
        list->shapes = shapes.count ? pool_add(strings, shapes.items, shapes.count) : STRING_EMPTY;
        list->types = pool_add(strings, types.items, types.count);
    }
    array_free(&shapes);
    array_free(&types);
    return sound;
}
