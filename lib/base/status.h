/* How a call failed. This header is installed with the library. */
#pragma once

/* These are the tools' exit statuses. */
enum mcv_status {
    MCV_OK,
    MCV_BAD_INPUT, /* bad input, failed I/O, or no memory */
    MCV_BAD_USAGE, /* bad options, or a bad program */
    MCV_UNTRUSTED, /* the run failed its own check; the message says what to do */
};

struct mcv_error {
    enum mcv_status status;
    char message[2048]; /* "file:line: cause", without the tool's name or a final newline */
};
