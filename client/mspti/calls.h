/* The calls that pass through this library: their correlation ids and the subscriber's callback. */
#pragma once

#include "client/mspti/activity.h"
#include "client/mspti/correlation.h"
#include "client/probe/symbols.h"
#include "common/macros.h"

/* Never freed, so that a callback in flight and a stale handle are both harmless. */
struct msptiSubscriber_st {
    msptiCallbackFunc callback;
    void *userdata;
    _Atomic uint64_t enabled[MSPTI_CB_DOMAIN_SIZE]; /* a bit for each id */
    struct msptiSubscriber_st *earlier;
};

extern _Atomic msptiSubscriberHandle calls_subscriber;
extern PER_THREAD bool calls_in_callback;

struct call {
    msptiCallbackDomain domain;
    msptiCallbackId id;
    const char *name;
    const void *arguments;
    void *kernel; /* the function handle of a launch */
    int32_t result;
    uint64_t correlation;
    uint64_t correlation_data;
    struct correlation outer;
    msptiSubscriberHandle told; /* of the entry */
};

/* Runs the subscriber's callback. */
void calls_tell(struct call *call, msptiApiCallbackSite site);

/* Field by field, since clearing the whole struct first costs a tenth of a record. */
static inline void calls_enter(struct call *call, msptiCallbackDomain domain, msptiCallbackId id,
                               const char *name, const void *arguments, void *kernel)
{
    msptiSubscriberHandle subscriber = calls_subscriber;

    call->domain = domain;
    call->id = id;
    call->name = name;
    call->arguments = arguments;
    call->kernel = kernel;
    call->result = 0;
    call->correlation_data = 0;
    call->told = NULL;
    call->correlation = correlation_begin_call(&call->outer);
    if (UNLIKELY(subscriber && subscriber->enabled[domain] >> id & 1 && subscriber->callback &&
                 !calls_in_callback)) {
        call->told = subscriber;
        calls_tell(call, MSPTI_API_ENTER);
    }
}

/* An entry is followed by its exit, unless the subscriber has gone. */
static inline void calls_exit(struct call *call)
{
    if (UNLIKELY(call->told) && call->told == calls_subscriber)
        calls_tell(call, MSPTI_API_EXIT);
    correlation_end_call(&call->outer);
}

/* Declares `name`: CANN's function with these parameters, or NULL. */
#define CALLS_FIND(name, ...)                                                                      \
    static void *_Atomic found_##name;                                                             \
    int32_t (*const name)(__VA_ARGS__) = symbols_find_cached(&found_##name, #name)

/* Says so, and returns the domain's code for a call that is not supported. */
int32_t calls_lacking(msptiCallbackDomain domain, const char *name);

// NOLINTBEGIN(bugprone-macro-parentheses): these paste types and statements
/* clang-format off */
#define CALLS_EACH_1(f, between, a) f a
#define CALLS_EACH_2(f, between, a, ...) f a between() CALLS_EACH_1(f, between, __VA_ARGS__)
#define CALLS_EACH_3(f, between, a, ...) f a between() CALLS_EACH_2(f, between, __VA_ARGS__)
#define CALLS_EACH_4(f, between, a, ...) f a between() CALLS_EACH_3(f, between, __VA_ARGS__)
#define CALLS_EACH_5(f, between, a, ...) f a between() CALLS_EACH_4(f, between, __VA_ARGS__)
#define CALLS_EACH_6(f, between, a, ...) f a between() CALLS_EACH_5(f, between, __VA_ARGS__)
#define CALLS_EACH_7(f, between, a, ...) f a between() CALLS_EACH_6(f, between, __VA_ARGS__)
#define CALLS_EACH_8(f, between, a, ...) f a between() CALLS_EACH_7(f, between, __VA_ARGS__)
#define CALLS_EACH_9(f, between, a, ...) f a between() CALLS_EACH_8(f, between, __VA_ARGS__)
#define CALLS_EACH_10(f, between, a, ...) f a between() CALLS_EACH_9(f, between, __VA_ARGS__)
#define CALLS_PICK(a, b, c, d, e, f, g, h, i, j, count, ...) CALLS_EACH_##count
#define CALLS_EACH(f, between, ...) \
    CALLS_PICK(__VA_ARGS__, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(f, between, __VA_ARGS__)
#define CALLS_COMMA() ,
#define CALLS_SEMICOLON() ;
#define CALLS_DECLARE(type, name) type name
#define CALLS_NAME(type, name) name
#define CALLS_PARAMETERS(...) CALLS_EACH(CALLS_DECLARE, CALLS_COMMA, __VA_ARGS__)
#define CALLS_ARGUMENTS(...) CALLS_EACH(CALLS_NAME, CALLS_COMMA, __VA_ARGS__)

/*
 * Defines and exports `function`, whose parameters come last, each as (type, name). `before` and
 * `after` are statements around CANN's function, which see the parameters and `call`.
 */
#define CALLS_INTERPOSE(function, DOMAIN, ID, launched, before, after, ...) \
    EXPORTED int32_t function(CALLS_PARAMETERS(__VA_ARGS__)); \
    int32_t function(CALLS_PARAMETERS(__VA_ARGS__)) \
    { \
        static void *_Atomic found; \
        __typeof__(function) *original = symbols_find_cached(&found, #function); \
        \
        if (UNLIKELY(!original)) \
            return calls_lacking(MSPTI_CB_DOMAIN_##DOMAIN, #function); \
        if (!activity_wants(UINT32_MAX) && !calls_subscriber) \
            return original(CALLS_ARGUMENTS(__VA_ARGS__)); \
        struct { \
            CALLS_EACH(CALLS_DECLARE, CALLS_SEMICOLON, __VA_ARGS__); \
        } arguments = {CALLS_ARGUMENTS(__VA_ARGS__)}; \
        struct call call; \
        calls_enter(&call, MSPTI_CB_DOMAIN_##DOMAIN, MSPTI_CBID_##DOMAIN##_##ID, #function, \
                    &arguments, launched); \
        before; \
        call.result = original(CALLS_ARGUMENTS(__VA_ARGS__)); \
        after; \
        calls_exit(&call); \
        return call.result; \
    }
/* clang-format on */
// NOLINTEND(bugprone-macro-parentheses)
