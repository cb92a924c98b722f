#include "client/op/simulator/log_grammar.h"

#include "common/bytes.h"

/* Hours of any chip's time, and small enough to count in picoseconds. */
#define MAX_TICK UINT64_C(9999999999999)

#define QUEUED_TAIL "poped from IQ"

#define INLINE static inline __attribute__((always_inline))

enum {
    MAX_DECIMAL_DIGITS = 19,
    MAX_HEX_DIGITS = 16,
};

enum character_class {
    KEPT = 1 << 0, /* in a detail */
    BLANK = 1 << 1,
    NAME = 1 << 2,
};

static const uint8_t classes[256] = {
    ['0' ... '9'] = KEPT | NAME,
    ['A' ... 'Z'] = KEPT | NAME,
    ['a' ... 'z'] = KEPT | NAME,
    ['_'] = KEPT | NAME,
    ['-'] = KEPT | NAME,
    ['['] = KEPT,
    [']'] = KEPT,
    [','] = KEPT,
    [':'] = KEPT,
    ['='] = KEPT,
    ['/'] = KEPT,
    ['#'] = KEPT,
    ['|'] = KEPT,
    [' '] = BLANK,
    ['\t'] = BLANK,
};

/* One more than the digit's value. */
static const uint8_t hex_digits[256] = {
    ['0'] = 1,  2,  3,  4,  5,  6,  7, 8, 9, 10, /* to 9 */
    ['A'] = 11, 12, 13, 14, 15, 16,              /* to F */
    ['a'] = 11, 12, 13, 14, 15, 16,
};

struct scanner {
    const char *at;
    const char *end;
};

INLINE struct string take_class(struct scanner *scanner, enum character_class class)
{
    const char *first = scanner->at, *at = first;

    while (classes[(uint8_t)*at] & class)
        at++;
    scanner->at = at;
    return (struct string){first, (size_t)(at - first)};
}

/* Each of these takes the blanks before what it looks for. */
INLINE bool take(struct scanner *scanner, const char *text)
{
    size_t length = strlen(text);

    take_class(scanner, BLANK);
    if ((size_t)(scanner->end - scanner->at) < length || memcmp(scanner->at, text, length) != 0)
        return false;
    scanner->at += length;
    return true;
}

INLINE struct string take_name(struct scanner *scanner)
{
    take_class(scanner, BLANK);
    return take_class(scanner, NAME);
}

INLINE bool take_decimal(struct scanner *scanner, uint64_t *value)
{
    take_class(scanner, BLANK);

    const char *first = scanner->at, *at = first;
    uint64_t sum = 0;

    for (; (uint8_t)(*at - '0') < 10; at++)
        sum = sum * 10 + (uint8_t)(*at - '0');
    scanner->at = at;
    *value = sum;
    return at > first && at - first <= MAX_DECIMAL_DIGITS;
}

INLINE bool take_hex(struct scanner *scanner, uint64_t *value)
{
    if (!take(scanner, "0x"))
        return false;

    const char *first = scanner->at, *at = first;
    uint64_t sum = 0;

    for (unsigned digit; (digit = hex_digits[(uint8_t)*at]); at++)
        sum = sum << 4 | (digit - 1);
    scanner->at = at;
    *value = sum;
    return at > first && at - first <= MAX_HEX_DIGITS;
}

INLINE bool take_tick(struct scanner *scanner, uint64_t *tick)
{
    if (!take(scanner, "[info]") && !take(scanner, "[debug]"))
        take(scanner, "[warning]");

    bool bracket = take(scanner, "[");

    if (!bracket)
        take(scanner, "@");
    return take_decimal(scanner, tick) && *tick <= MAX_TICK && (!bracket || take(scanner, "]"));
}

/* For a line without a tick: every log ends with a banner. */
static enum line_kind kind_of_other(struct scanner scanner)
{
    return take(&scanner, "++++") ? LINE_IS_OTHER : LINE_IS_BAD;
}

INLINE bool take_pipe(struct scanner *scanner, struct string *pipe)
{
    uint64_t core;

    if (take(scanner, "@CORE") && !take_decimal(scanner, &core))
        return false;
    *pipe = take_name(scanner);
    if (take(scanner, ":"))
        return pipe->length;
    take(scanner, "IB");
    return take(scanner, "ISSUE") && take(scanner, ":");
}

INLINE bool take_encoding(struct scanner *scanner)
{
    if (!take(scanner, "(Binary:") || !take(scanner, "0x"))
        return false;
    while (hex_digits[(uint8_t)*scanner->at] || *scanner->at == ' ')
        scanner->at++;
    return take(scanner, ")");
}

/*
 * A last line without its line feed may be whole. One that stops in its name or in a register's
 * value cannot be told from one that was cut there.
 */
static bool may_be_cut(const struct log_line *line, const char *rest)
{
    const char *at = line->end;

    while (at > rest && classes[(uint8_t)at[-1]] & NAME)
        at--;
    return at == rest || at[-1] == '=';
}

enum line_kind grammar_instruction(const struct log_line *line, struct instruction_line *parsed)
{
    struct scanner scanner = {line->at, line->end};

    if (!take_tick(&scanner, &parsed->tick))
        return kind_of_other(scanner);
    if (!take(&scanner, "(PC:") || !take_hex(&scanner, &parsed->pc) || !take(&scanner, ")") ||
        !take_pipe(&scanner, &parsed->pipe) || !take_encoding(&scanner))
        return LINE_IS_BAD;
    parsed->pipe_tag = load_u64(parsed->pipe.text, 0) << 8 * (8 - MIN_OF(parsed->pipe.length, 8));
    parsed->has_id = take(&scanner, "(ID:");
    if (parsed->has_id && !(take_decimal(&scanner, &parsed->id) && take(&scanner, ")")))
        return LINE_IS_BAD;
    parsed->name = take_name(&scanner);
    if (!parsed->name.length || (line->unfinished && may_be_cut(line, scanner.at)))
        return LINE_IS_BAD;
    parsed->rest = scanner.at + (*scanner.at == '(');
    return LINE_IS_WANTED;
}

size_t grammar_copy_detail(char *to, const char *from, const char **tail)
{
    size_t length = 0;

    for (unsigned class; (class = classes[(uint8_t)*from]); from++) {
        to[length] = *from;
        length += class & KEPT;
    }
    to[length] = '\0';
    *tail = from;
    return length;
}

bool grammar_only_queued(const struct log_line *line, const char *tail)
{
    return tail < line->end &&
           memmem(tail, (size_t)(line->end - tail), QUEUED_TAIL, strlen(QUEUED_TAIL));
}

static bool ends_in(const struct log_line *line, const char *text)
{
    const char *end = line->end;
    size_t length = strlen(text);

    while (end > line->at && classes[(uint8_t)end[-1]] & BLANK)
        end--;
    return (size_t)(end - line->at) >= length && memcmp(end - length, text, length) == 0;
}

enum line_kind grammar_miss(const struct log_line *line, struct miss_line *parsed)
{
    struct scanner scanner = {line->at, line->end};

    if (!take_tick(&scanner, &parsed->tick) || !take(&scanner, ":"))
        return kind_of_other(scanner);
    if (!take(&scanner, "icache") || !take(&scanner, "read") || !take(&scanner, "address") ||
        !take(&scanner, "is") || ends_in(line, "HIT"))
        return LINE_IS_OTHER;
    take_class(&scanner, BLANK);
    parsed->address.text = scanner.at;
    if (!take_hex(&scanner, &parsed->pc))
        return LINE_IS_BAD;
    parsed->address.length = (size_t)(scanner.at - parsed->address.text);
    if (!take(&scanner, ",") || !ends_in(line, "MISS"))
        return line->unfinished ? LINE_IS_BAD : LINE_IS_OTHER;
    parsed->detail = scanner.at;
    return LINE_IS_WANTED;
}

/* The interface is the last part of a dotted name that ends in RIF or WIF. */
static bool take_interface(struct scanner *scanner, struct transfer_line *parsed)
{
    const size_t suffix = strlen("RIF");
    bool found = false;

    take_class(scanner, BLANK);
    for (;; scanner->at++) {
        struct string part = take_class(scanner, KEPT);
        const char *end = part.text + part.length;

        if (part.length > suffix && end[-1] == 'F' && end[-2] == 'I' &&
            (end[-3] == 'R' || end[-3] == 'W')) {
            parsed->unit = (struct string){part.text, part.length - suffix};
            parsed->writes = end[-3] == 'W';
            found = true;
        }
        if (*scanner->at != '.')
            return found;
    }
}

enum line_kind grammar_transfer(const struct log_line *line, struct transfer_line *parsed)
{
    struct scanner scanner = {line->at, line->end};
    bool has_instruction = false, has_own_id = false;

    *parsed = (struct transfer_line){0};
    if (!take_tick(&scanner, &parsed->tick) || !take(&scanner, ":"))
        return kind_of_other(scanner);
    if (!take_interface(&scanner, parsed))
        return LINE_IS_OTHER;
    while (scanner.at < scanner.end) {
        struct string key = take_name(&scanner);
        uint64_t value;

        if (!key.length)
            scanner.at++;
        if (!key.length || !take(&scanner, ":") ||
            !(take_hex(&scanner, &value) || take_decimal(&scanner, &value)))
            continue;
        if (line->unfinished && scanner.at == scanner.end)
            return LINE_IS_BAD;
        if (string_is(key, "instr_id")) {
            parsed->instruction = value;
            has_instruction = true;
        } else if (string_is(key, "size")) {
            parsed->size = value;
        } else if (string_is(key, "req_id") || (string_is(key, "gid") && !has_own_id)) {
            parsed->request = value;
            parsed->has_request = true;
            has_own_id = string_is(key, "req_id");
        }
    }
    return has_instruction ? LINE_IS_WANTED : LINE_IS_OTHER;
}
