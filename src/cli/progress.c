#include "cli/cli.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static const double seconds_between_draws = 0.1;
static const char full[] = "##############################";
enum { WIDTH = sizeof full - 1 };

void progress_show(progress_bar *bar, uint64_t frame, uint64_t last_frame) {
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    /* The first frame also pays for compiling kernels, so the pace is taken after it. */
    if (!bar->has_begun)
        bar->first_frame = frame + 1;
    bar->has_begun = true;
    if (frame <= bar->first_frame)
        bar->start = now;
    if (!isatty(STDERR_FILENO) || frame >= last_frame || now - bar->last_drawn < seconds_between_draws)
        return;
    bar->last_drawn = now;
    bar->is_drawn = true;

    char left[48] = "", line[160];
    if (frame > bar->first_frame) {
        double pace = (now - bar->start) / (double)(frame - bar->first_frame);
        long seconds = (long)(pace * (double)(last_frame - frame)) + 1;
        snprintf(left, sizeof left, "  %ld:%02ld:%02ld left", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    snprintf(line, sizeof line, "[%-*.*s] %3d%%  %s %llu/%llu%s", WIDTH, (int)(WIDTH * frame / last_frame), full,
             (int)(100 * frame / last_frame), bar->unit, (unsigned long long)frame, (unsigned long long)last_frame,
             left);
    struct winsize terminal = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal);
    fprintf(stderr, "\r%.*s\033[K", terminal.ws_col ? terminal.ws_col - 1 : (int)sizeof line, line);
}

void progress_clear(progress_bar *bar) {
    if (bar->is_drawn)
        fputs("\r\033[K", stderr);
    bar->is_drawn = false;
}
