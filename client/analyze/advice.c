#include "client/analyze/rules.h"

#include "client/base/sort.h"
#include "common/xalloc.h"

#include <stdlib.h>

#define NO_TASKS "tasks on an NPU, which --task-time=l1 collects"

DEFINE_SORT(sort_findings, struct advice_finding, a->stake > b->stake)

static void free_finding(struct advice_finding *finding)
{
    text_list_free(&finding->evidence);
    free(finding->capture);
}

static void note_gap(struct advice *advice, const struct rule *rule, const char *needs)
{
    array_each (gap, &advice->unchecked)
        if (gap->rule == rule)
            return;
    *array_push(&advice->unchecked) = (struct advice_gap){rule, needs};
}

/* Ranks do the same work, so a finding would otherwise be repeated for each. */
static void keep_worst(struct advice *advice, struct advice_finding *finding)
{
    array_each (earlier, &advice->findings) {
        if (earlier->rule != finding->rule)
            continue;
        finding->others = ++earlier->others;
        free_finding(finding->stake > earlier->stake ? earlier : finding);
        if (finding->stake > earlier->stake)
            *earlier = *finding;
        return;
    }
    *array_push(&advice->findings) = *finding;
}

static void weigh(struct advice *advice, struct advice_finding *finding, const char *capture,
                  const struct split *split)
{
    int64_t base = finding->rule->base == OF_SPAN ? split->span : split->computing;

    if (finding->stake < LEAST_STAKE_NS ||
        percent_of(finding->stake, (double)base) < finding->rule->least_percent) {
        free_finding(finding);
        return;
    }
    finding->capture = xstrdup(capture);
    finding->device = split->device;
    finding->percent = percent_of(finding->stake, (double)split->span);
    keep_worst(advice, finding);
}

static void apply_rules(struct advice *advice, const struct subject *subject)
{
    for (const struct rule *rule = rules; rule->name; rule++) {
        const char *needs = rule->lacks ? rule->lacks(subject) : NULL;
        struct advice_finding finding = {.rule = rule};

        if (needs) {
            note_gap(advice, rule, needs);
        } else if (rule->check) {
            rule->check(subject, &finding);
            weigh(advice, &finding, subject->capture->path, &subject->split);
        }
    }
}

void advice_add(struct advice *advice, const struct parsed *parsed)
{
    array_each (device, &parsed->capture->devices) {
        struct subject subject = {parsed, parsed->capture, device, .split = split_at_work(device)};

        if (!subject.split.span)
            continue;
        subject.idle = idle_explain(parsed->capture, device, &subject.split);
        apply_rules(advice, &subject);
        advice->devices++;
        advice->communicates |= subject.split.communication > 0;
    }
}

void advice_finish(struct advice *advice, const struct ranks *compared)
{
    for (const struct rule *rule = rules; rule->name; rule++) {
        struct advice_finding finding = {.rule = rule};

        if (!advice->devices) {
            note_gap(advice, rule, NO_TASKS);
        } else if (!rule->check && compared->slow) {
            check_ranks(compared, &finding);
            weigh(advice, &finding, compared->slow->capture, &compared->slow->at_work);
        } else if (!rule->check && advice->communicates && !compared->comparable) {
            note_gap(advice, rule,
                     compared->several_runs
                         ? "a parent of one run only: give each run its own --output"
                         : "the other ranks: give them all one --output, and name that");
        }
    }
    sort_findings(advice->findings.items, advice->findings.count);
}

struct advice advice_of(const struct parsed *parsed)
{
    struct advice advice = {0};
    struct ranks ranks = {0};

    advice_add(&advice, parsed);
    ranks_add(&ranks, parsed);
    ranks_compare(&ranks);
    advice_finish(&advice, &ranks);
    ranks_free(&ranks);
    return advice;
}

static void open_rule(struct json_writer *json, const struct rule *rule)
{
    json_open(json, NULL, '{');
    json_put_string(json, "rule", rule->name);
    json_put_string(json, "title", rule->title);
}

void advice_put_json(struct json_writer *json, const struct advice *advice)
{
    json_open(json, "findings", '[');
    array_each (finding, &advice->findings) {
        open_rule(json, finding->rule);
        json_put_string(json, "capture", finding->capture);
        json_put_int(json, "device", finding->device);
        json_put_int(json, "other_devices", finding->others);
        json_put_int(json, "stake_ns", time_round(finding->stake));
        json_put_real(json, "percent", finding->percent);
        text_list_put_json(json, "evidence", &finding->evidence);
        json_put_string(json, "try", finding->rule->cure);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "unchecked", '[');
    array_each (gap, &advice->unchecked) {
        open_rule(json, gap->rule);
        json_put_string(json, "needs", gap->needs);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void advice_free(struct advice *advice)
{
    array_each (finding, &advice->findings)
        free_finding(finding);
    array_free(&advice->findings);
    array_free(&advice->unchecked);
}
