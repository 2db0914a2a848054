#include "sample/external.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "base/charconv.h"
#include "base/memory.h"
#include "table/writer.h"

enum { LONGEST_ANSWER = 256, FIRST_ANSWER_SECONDS = 60, GRACE_MS = 1000, PIECE = 1000, END_OF_INPUT = 4 };

/* The program talks to a terminal and not to pipes, so that it reads and writes a line at a time without being told. */
struct mcv_external {
    const char *command;
    pid_t pid;
    int terminal;
    bool has_answered;
    struct mcv_text line;
};

/* Returns the program's end, or -1. */
static int open_terminal(struct mcv_external *external)
{
    char name[128];
    struct termios modes;
    int terminal = external->terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
    if (terminal < 0 || grantpt(terminal) || unlockpt(terminal) || ptsname_r(terminal, name, sizeof name) ||
        tcgetattr(terminal, &modes))
        return -1;
    cfmakeraw(&modes);
    modes.c_lflag |= ICANON; /* so that the input can end */
    modes.c_cc[VEOF] = END_OF_INPUT;
    return tcsetattr(terminal, TCSANOW, &modes) ? -1 : open(name, O_RDWR | O_NOCTTY | O_CLOEXEC);
}

static int spawn(struct mcv_external *external, int terminal)
{
    posix_spawn_file_actions_t actions;
    char *arguments[] = {"sh", "-c", (char *)external->command, NULL};
    if ((errno = posix_spawn_file_actions_init(&actions)))
        return -1;
    int failure = posix_spawn_file_actions_adddup2(&actions, terminal, STDIN_FILENO);
    failure = failure ? failure : posix_spawn_file_actions_adddup2(&actions, terminal, STDOUT_FILENO);
    failure = failure ? failure : posix_spawn(&external->pid, "/bin/sh", &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    return failure ? -1 : 0;
}

struct mcv_external *mcv_external_start(const char *command, struct mcv_error *err)
{
    struct mcv_external *external = mcv_alloc(1, sizeof *external, err);
    if (!external)
        return NULL;
    external->command = command;
    int other_end = open_terminal(external), result = 0;
    if (other_end < 0 || spawn(external, other_end))
        result = mcv_fail(err, MCV_BAD_INPUT, "cannot start '%s': %s", command, strerror(errno));
    if (other_end >= 0)
        close(other_end);
    if (!result)
        return external;
    mcv_external_stop(external);
    return NULL;
}

/* Returns the program's wait status, or -1 if it had to be killed. */
static int reap(struct mcv_external *external)
{
    int status = -1, waited = 0;
    while (external->pid > 0 && waitpid(external->pid, &status, WNOHANG) == 0) {
        if (waited % 100 == 0 && write(external->terminal, &(char){END_OF_INPUT}, 1) < 0)
            errno = 0; /* it no longer reads, and the wait will tell why */
        if (++waited == GRACE_MS)
            kill(external->pid, SIGKILL);
        poll(NULL, 0, 1);
    }
    external->pid = -1;
    return waited < GRACE_MS ? status : -1;
}

void mcv_external_stop(struct mcv_external *external)
{
    if (!external)
        return;
    reap(external);
    if (external->terminal >= 0)
        close(external->terminal);
    free(external->line.data);
    free(external);
}

static int fail_ended(struct mcv_external *external, struct mcv_error *err)
{
    int status = reap(external);
    if (status < 0)
        return mcv_fail(err, MCV_BAD_INPUT, "closed its input or output without an answer");
    if (WIFSIGNALED(status))
        return mcv_fail(err, MCV_BAD_INPUT, "died (%s) without an answer", strsignal(WTERMSIG(status)));
    return mcv_fail(err, MCV_BAD_INPUT, "ended with status %d without an answer", WEXITSTATUS(status));
}

/* Fails if the program has gone, or if it stays silent before it has ever answered. */
static int await(struct mcv_external *external, short event, struct mcv_error *err)
{
    struct pollfd wanted = {external->terminal, event};
    if (!TEMP_FAILURE_RETRY(poll(&wanted, 1, external->has_answered ? -1 : 1000 * FIRST_ANSWER_SECONDS)))
        return mcv_fail(err, MCV_BAD_INPUT, "gave no answer in %d seconds: it must answer each line at once, and flush",
                        FIRST_ANSWER_SECONDS);
    return wanted.revents & event ? 0 : fail_ended(external, err);
}

static int send_bytes(struct mcv_external *external, const char *bytes, size_t size, struct mcv_error *err)
{
    for (size_t sent = 0; sent < size;) {
        ssize_t written = write(external->terminal, bytes + sent, size - sent);
        if (written < 0 && (errno == EAGAIN ? await(external, POLLOUT, err) : fail_ended(external, err)))
            return -1;
        sent += MCV_MAX(written, 0);
    }
    return 0;
}

/* A terminal holds only a short line. The end-of-input character, inside a line, passes on what it has so far. */
static int send_line(struct mcv_external *external, struct mcv_error *err)
{
    const struct mcv_text *line = &external->line;
    for (size_t sent = 0; sent < line->length; sent += PIECE)
        if ((sent && send_bytes(external, &(char){END_OF_INPUT}, 1, err)) ||
            send_bytes(external, line->data + sent, MCV_MIN(PIECE, line->length - sent), err))
            return -1;
    return 0;
}

static int receive_line(struct mcv_external *external, char *line, struct mcv_error *err)
{
    for (size_t length = 0; length < LONGEST_ANSWER && !memchr(line, '\n', length);) {
        if (await(external, POLLIN, err))
            return -1;
        ssize_t size = read(external->terminal, line + length, LONGEST_ANSWER - length);
        if (size == 0 || (size < 0 && errno != EAGAIN))
            return fail_ended(external, err);
        length += MCV_MAX(size, 0);
    }
    external->has_answered = true;
    return 0;
}

static int parse_answer(const char *line, bool lenient, double *answer, struct mcv_error *err)
{
    const char *begin = line + strspn(line, " \t+"), *end = mcv_scan_double(begin, begin + strlen(begin), answer);
    const char *rest = end + strspn(end, " \t\r");
    if (lenient && end > begin && !(*answer < INFINITY))
        *answer = -INFINITY;
    if (end == begin || *rest != '\n' || !(*answer < INFINITY))
        return mcv_fail(err, MCV_BAD_INPUT, "answered '%.*s', which is not a log density (a number or -inf)",
                        (int)MCV_MIN(strcspn(line, "\r\n"), 80), line);
    return rest[1] ? mcv_fail(err, MCV_BAD_INPUT, "answered with more than one line") : 0;
}

int mcv_external_ask(struct mcv_external *external, const double *values, size_t count, bool lenient, double *answer,
                     struct mcv_error *err)
{
    char line[LONGEST_ANSWER + 1] = "";
    mcv_text_clear(&external->line);
    for (size_t i = 0; i < count; i++)
        mcv_cell_number(&external->line, values[i], 0);
    mcv_row_end(&external->line);
    if (external->line.failed)
        return mcv_fail_memory(err);
    if (!send_line(external, err) && !receive_line(external, line, err) && !parse_answer(line, lenient, answer, err))
        return 0;
    return mcv_fail(err, MCV_BAD_INPUT, "'%.400s' %s; it was asked about %.*s", external->command, err->message,
                    (int)MCV_MIN(external->line.length - 1, 400), external->line.data);
}
