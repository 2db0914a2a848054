#include "sample/pace.h"

#include <omp.h>
#include <sys/resource.h>

/* In seconds: a spell of measuring, and the time before the team is tried again. */
static const double spell = 0.03, retry = 0.5;
/* Preemptions a second. An idle machine has up to a few dozen, and one whose processors are shared has hundreds. */
static const double busy = 100;

int mcv_pace_step(struct mcv_pace *pace)
{
    if (pace->threads == 1)
        return 1;
    double now = omp_get_wtime(), elapsed = now - pace->began;
    struct rusage usage;
    if ((pace->steps == 0 || elapsed >= spell) && !getrusage(RUSAGE_SELF, &usage)) {
        if (pace->alone) {
            pace->alone_cost = elapsed / (double)pace->steps;
            pace->alone = pace->alone_cost < pace->team_cost && now - pace->alone_since < retry;
        } else if (pace->steps) {
            pace->team_cost = elapsed / (double)pace->steps;
            pace->alone =
                (double)(usage.ru_nivcsw - pace->preemptions) > busy * elapsed && pace->team_cost > pace->alone_cost;
            pace->alone_since = now;
        }
        pace->began = now;
        pace->steps = 0;
        pace->preemptions = usage.ru_nivcsw;
    }
    pace->steps++;
    return pace->alone ? 1 : pace->threads;
}
