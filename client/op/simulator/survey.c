#include "client/op/simulator/survey.h"

#include "client/op/simulator/log_grammar.h"
#include "client/op/simulator/operands.h"
#include "common/xalloc.h"

#include <stdlib.h>

struct search {
    struct core_survey *survey;
    bool find_lowest_pc;
    bool wants_block;
    bool wants_sub;
    uint32_t sub;
    char detail[LOG_LINE_MAX + 1];
};

static void take_read(const char *detail, const char *special, bool *wanted, uint32_t *number)
{
    uint64_t value;

    if (*wanted && strstr(detail, special) && operand_value(detail, OPERAND_XD, &value) &&
        value <= UINT16_MAX) {
        *number = (uint32_t)value;
        *wanted = false;
    }
}

static enum line_verdict take_line(void *context, const struct log_line *line)
{
    struct search *search = context;
    struct instruction_line parsed;
    const char *tail;

    if (grammar_instruction(line, &parsed) != LINE_IS_WANTED)
        return LINE_TAKEN;
    search->survey->lowest_pc = MIN_OF(search->survey->lowest_pc, parsed.pc);
    if (string_is(parsed.name, "MOV_XD_SPR")) {
        grammar_copy_detail(search->detail, parsed.rest, &tail);
        take_read(search->detail, "SPR:BLOCKID", &search->wants_block, &search->survey->block);
        take_read(search->detail, "SPR:SUBBLOCKID", &search->wants_sub, &search->sub);
    }
    return search->find_lowest_pc || search->wants_block || search->wants_sub ? LINE_TAKEN
                                                                              : LINE_ENOUGH;
}

void survey_core(struct core_survey *survey, const struct core_files *files, bool find_lowest_pc)
{
    struct search *search = xmalloc(sizeof(*search));
    struct log_damage damage = {0};
    struct error error;

    *survey = (struct core_survey){files, files->id, files->id.number, UINT64_MAX};
    search->survey = survey;
    search->find_lowest_pc = find_lowest_pc;
    search->wants_block = files->id.unit != UNIT_WHOLE;
    search->wants_sub = files->id.unit == UNIT_VECTOR;
    search->sub = 0;
    /* A core that will be left out must not take another's name for want of its own. */
    log_read(&files->logs[files->logs[LOG_STARTS].count ? LOG_STARTS : LOG_ENDS], take_line, search,
             &damage, &error);
    if (!search->wants_block && !search->wants_sub)
        survey->id = (struct core_id){survey->block, files->id.unit, search->sub};
    free(search);
}
