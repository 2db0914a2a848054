/* Input files, and output files that appear whole or not at all and never replace an input. */
#pragma once
#include <stddef.h>

#include "base/job.h"
#include "base/text.h"

/* A path that is NULL or "-" means standard input or output. */
bool mcv_is_standard_stream(const char *path);
/* The path, or "standard input": for messages. */
const char *mcv_input_name(const char *path);

/* Opens a file and protects it from this job's outputs. Returns a descriptor for the caller to close, or -1. */
int mcv_input_open(struct mcv_job *job, const char *path, struct mcv_error *err) MCV_MUST_USE;
/* Protects a file that will be opened later. One that does not exist is no failure here. */
int mcv_input_protect(struct mcv_job *job, const char *path, struct mcv_error *err) MCV_MUST_USE;
/* Appends a whole file to `text`, and refuses one of more than `limit` bytes. */
int mcv_input_slurp(struct mcv_job *job, const char *path, size_t limit, struct mcv_text *text,
                    struct mcv_error *err) MCV_MUST_USE;

struct mcv_output;

/* Nothing appears at `path` until the commit. Devices and pipes are written directly. */
struct mcv_output *mcv_output_open(struct mcv_job *job, const char *path, struct mcv_error *err) MCV_MUST_USE;
bool mcv_output_is_terminal(const struct mcv_output *output);
/* Not buffered: gather small pieces in a struct mcv_text. */
int mcv_output_write(struct mcv_output *output, const void *bytes, size_t size, struct mcv_error *err) MCV_MUST_USE;
/* Writes the text and empties it. */
int mcv_output_drain(struct mcv_output *output, struct mcv_text *text, struct mcv_error *err) MCV_MUST_USE;
/* Gives the file its name. Frees the output, also on failure. */
int mcv_output_commit(struct mcv_output *output, struct mcv_error *err) MCV_MUST_USE;
/* Frees the output and leaves no file. Accepts NULL. */
void mcv_output_abandon(struct mcv_output *output);

/* Opens, writes and commits. */
int mcv_output_save(struct mcv_job *job, const char *path, const void *bytes, size_t size,
                    struct mcv_error *err) MCV_MUST_USE;
