/* msptiActivityGetNextRecord, in the loops that the vendor's header and its library each allow. */
#include "client/mspti/walk.h"
#include "common/macros.h"
#include "mspti/mspti.h"
#include "tests/unit/unit.h"

enum {
    COUNT = 4,
    ALL = 20, /* turns, which a walk that never ends also stops at */
};

#define RECORD(id)                                                                                 \
    {                                                                                              \
        MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION, .externalId = (id)                               \
    }

static msptiActivityExternalCorrelation records[COUNT] = {RECORD('a'), RECORD('b'), RECORD('c'),
                                                          RECORD('d')};
static msptiActivity *variables[2];

enum style {
    FOLLOWS,
    CLEARS,
    TAKES_NEW_VARIABLES,
    NEVER_CLEARS,
};

/* Every call comes from one place in the code, which is the hardest case. */
static __attribute__((noinline)) bool next(msptiActivity **record)
{
    return msptiActivityGetNextRecord((uint8_t *)records, sizeof(records), record) == MSPTI_SUCCESS;
}

static const char *walk(enum style style, size_t turns)
{
    static char seen[ALL + 1];
    size_t turn = 0;

    for (; turn < turns; turn++) {
        msptiActivity **record = &variables[style == TAKES_NEW_VARIABLES ? turn % 2 : 0];

        if (style != NEVER_CLEARS && (turn == 0 || style != FOLLOWS))
            *record = NULL;
        if (!next(record))
            break;
        seen[turn] = (char)((msptiActivityExternalCorrelation *)*record)->externalId;
    }
    seen[turn] = '\0';
    return seen;
}

static void check_walk(enum style style, size_t turns, const char *expected)
{
    ck_assert_str_eq(walk(style, turns), expected);
}

START_TEST(each_style_of_loop_ends)
{
    for (int round = 0; round < 2; round++) {
        check_walk(FOLLOWS, ALL, "abcd");
        check_walk(NEVER_CLEARS, ALL, "abcd");
        check_walk(CLEARS, ALL, "abcd");
    }
    check_walk(TAKES_NEW_VARIABLES, ALL, "aabcd");
}
END_TEST

START_TEST(an_abandoned_walk_does_not_reach_into_the_next_filling)
{
    static const enum style styles[] = {FOLLOWS, CLEARS, NEVER_CLEARS};

    for (size_t i = 0; i < COUNT_OF(styles); i++) {
        check_walk(styles[i], 1, "a");
        walk_abandon((uint8_t *)records);
        check_walk(styles[i], 2, "ab");
        walk_abandon((uint8_t *)records);
        check_walk(styles[i], ALL, "abcd");
    }
}
END_TEST

START_TEST(a_walk_that_begins_again_has_every_record)
{
    check_walk(FOLLOWS, 2, "ab");
    check_walk(FOLLOWS, ALL, "abcd");

    variables[0] = NULL;
    ck_assert(msptiActivityGetNextRecord((uint8_t *)records, sizeof(records), variables) == 0);
    check_walk(FOLLOWS, ALL, "abcd");

    /* Its first call cannot be told from the second turn of a loop that clears. */
    check_walk(FOLLOWS, 1, "a");
    check_walk(FOLLOWS, ALL, "bcda");
    check_walk(FOLLOWS, ALL, "abcd");
}
END_TEST

START_TEST(a_loop_whose_first_turn_stands_apart_is_learnt)
{
    for (int round = 0; round < 2; round++) {
        variables[0] = NULL;
        ck_assert(msptiActivityGetNextRecord((uint8_t *)records, sizeof(records), variables) == 0);
        check_walk(CLEARS, ALL, round == 0 ? "abcd" : "bcd");
    }
}
END_TEST

UNIT_SUITE(mspti_walk, each_style_of_loop_ends, a_loop_whose_first_turn_stands_apart_is_learnt,
           an_abandoned_walk_does_not_reach_into_the_next_filling,
           a_walk_that_begins_again_has_every_record)
