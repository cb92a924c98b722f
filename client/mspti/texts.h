/* The application's strings, kept once each and for good, since records point to them. */
#pragma once

/* Cut at 64 KiB. NULL once 256 MiB are kept, or if memory is short. */
const char *texts_keep(const char *text);

/* In a forked child. */
void texts_forget(void);
