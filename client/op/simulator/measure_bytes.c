#include "client/op/simulator/measures.h"
#include "client/op/simulator/operands.h"

enum {
    FRACTAL_BYTES = 512,
    FRACTAL_COLUMNS = 16,
};

static uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static uint64_t image_bytes(uint64_t xs, uint64_t xt)
{
    uint64_t width = bits_of(xs, 0, 13) + bits_of(xt, 32, 13) + bits_of(xt, 45, 13);
    uint64_t height = bits_of(xs, 16, 13) + bits_of(xt, 16, 8) + bits_of(xt, 24, 8);

    return width * height * BLOCK_BYTES;
}

/* Of an element that leaves the fixpipe, by the conversion that is applied to it. */
static unsigned result_bits(uint64_t conversion)
{
    switch (conversion) {
    case 1:
    case 10 ... 13:
    case 16:
        return 16;
    case 8 ... 9:
    case 23 ... 24:
        return 8;
    case 21 ... 22:
    case 25 ... 26:
        return 4;
    default:
        return 32;
    }
}

static uint64_t result_bytes(uint64_t xm, uint64_t xt)
{
    unsigned bits = result_bits(bits_of(xt, 34, 5));
    bool half_fractals = bits_of(xt, 42, 1) && bits == 32;
    bool as_rows = bits_of(xt, 43, 1);
    uint64_t columns = bits_of(xm, 4, 12);

    if (!as_rows)
        columns = round_up(columns, half_fractals ? FRACTAL_COLUMNS / 2 : FRACTAL_COLUMNS);
    return columns * bits / 8 * bits_of(xm, 16, 16);
}

uint64_t measure_bytes(enum opcode_role role, const char *detail)
{
    uint64_t xm = 0, xs = 0, xt = 0;

    operand_value(detail, OPERAND_XM, &xm);

    bool has_xt = operand_value(detail, OPERAND_XT, &xt);

    switch (role) {
    case ROLE_MOVE_BURSTS:
        return bits_of(xm, 4, 12) * bits_of(xm, 16, 16) * BLOCK_BYTES;
    case ROLE_MOVE_BYTES:
        return bits_of(xm, 4, 12) *
               round_up(bits_of(xm, 16, 21), strstr(detail, "Src:UB") ? BLOCK_BYTES : 1);
    case ROLE_MOVE_FRACTALS:
        return bits_of(xm, 16, 8) * FRACTAL_BYTES;
    case ROLE_MOVE_IMAGE:
        return has_xt && operand_value(detail, OPERAND_XS, &xs) ? image_bytes(xs, xt) : 0;
    case ROLE_MOVE_SPARSE_MASK:
        return round_up(2 * (bits_of(xt, 11, 1) << 7 | bits_of(xt, 0, 7)), BLOCK_BYTES);
    case ROLE_MOVE_MATRIX:
        return bits_of(xm, 16, 16) * bits_of(xm, 32, 16) * operand_element_bytes(detail, false);
    case ROLE_MOVE_RESULT:
        return has_xt ? result_bytes(xm, xt) : 0;
    default:
        return 0;
    }
}
