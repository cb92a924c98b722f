/*
 * The software device's stand-in for the vendor's closed instrumenter, which rewrites a kernel to
 * count its basic blocks or to log its data moves. A real card's libraries lack this call.
 */
#ifndef SIM_INSTRUMENT_H
#define SIM_INSTRUMENT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum sim_probes {
    SIM_PROBE_BASIC_BLOCKS = 0x1, /* kernel0Stub.o.bbbmap.0, kernel0.extra.0 and fdata */
    SIM_PROBE_DATA_MOVES = 0x2,   /* MemoryChart.bin */
};

/*
 * Applies to the next kernel that this thread launches on AI Cores. Its files are in `directory`
 * once its stream is synchronised; if they cannot be written, the kernel fails. Returns an
 * aclError.
 */
__attribute__((visibility("default"))) int simInstrumentNextLaunch(uint32_t probes,
                                                                   const char *directory);

#ifdef __cplusplus
}
#endif

#endif
