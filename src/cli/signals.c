/* Ctrl-C and SIGTERM ask the library to stop, so that it leaves whole files. */
#include "cli/cli.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_bool stop_wanted;

static void want_stop(int number) {
    (void)number;
    stop_wanted = true;
}

bool should_stop(void *context) {
    (void)context;
    return stop_wanted;
}

/* Until now nothing was written, and a signal could simply end the program. */
void catch_signals(void) {
    const struct sigaction stop = {.sa_handler = want_stop, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    signal(SIGXFSZ, SIG_IGN); /* again, since a driver's compiler may have taken it over */
}
