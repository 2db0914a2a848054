#include "image/batch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/parallel.h"
#include "image/png_write.h"

struct slot {
    struct mcv_batch_item item; /* first, so that mcv_batch_flush can find the rest */
    struct run *run;
    struct mcv_packet packet;
    char *target; /* in the output folder */
    struct mcv_error fault;
    bool write_failed;
};

struct run {
    struct mcv_job *job;
    const struct mcv_batch *batch;
    struct mcv_paths paths;
    struct mcv_path *by_stem; /* all shards' files, with an output folder */
    size_t stem_count;
    bool deals_images; /* a lone file or pipe is sharded by image */
    struct mcv_source *source;
    struct mcv_output *output;
    struct slot *slots;
    bool one_at_a_time, has_header;
    size_t good, bad;
};

static int compare_stems(const void *a, const void *b)
{
    return strcmp(((const struct mcv_path *)a)->stem, ((const struct mcv_path *)b)->stem);
}

static void sort_stems(struct run *run)
{
    run->stem_count = run->paths.count;
    for (size_t i = 0; i < run->stem_count; i++)
        run->by_stem[i] = run->paths.items[i];
    qsort(run->by_stem, run->stem_count, sizeof *run->by_stem, compare_stems);
}

/* When a batch that wrote beside its inputs is resumed, a.png beside a.jpg is a result, and no input. */
static int drop_earlier_results(struct run *run, struct mcv_error *err)
{
    size_t kept = 0;
    for (size_t i = 0; i < run->stem_count; i++) {
        const struct mcv_path *file = &run->paths.items[i];
        const struct mcv_path *same = bsearch(file, run->by_stem, run->stem_count, sizeof *file, compare_stems);
        bool shared = (same > run->by_stem && compare_stems(same - 1, file) == 0) ||
                      (same + 1 < run->by_stem + run->stem_count && compare_stems(same + 1, file) == 0);
        char *target = shared ? mcv_format(err, "%s/%s.png", run->batch->options.output_dir, file->stem) : NULL;
        if (shared && !target)
            return -1;
        if (!shared || !mcv_is_same_file(file->path, target))
            run->paths.items[kept++] = *file;
        free(target);
    }
    run->paths.count = kept;
    sort_stems(run);
    return 0;
}

static int check_stems(struct run *run, struct mcv_error *err)
{
    const struct mcv_path *sorted = run->by_stem = mcv_alloc(run->paths.count, sizeof *sorted, err);
    if (!sorted)
        return -1;
    sort_stems(run);
    if (run->batch->options.skip_existing && drop_earlier_results(run, err))
        return -1;
    for (size_t i = 1; i < run->stem_count; i++)
        if (compare_stems(&sorted[i - 1], &sorted[i]) == 0)
            return mcv_fail(err, MCV_BAD_INPUT, "%s and %s would both be written to %s/%s.png", sorted[i - 1].path,
                            sorted[i].path, run->batch->options.output_dir, sorted[i].stem);
    return 0;
}

/* DIR/STEM.png, or DIR/STEM-NUMBER.png for one of several images in a file. */
static char *name_target(const struct run *run, const struct mcv_path *file, size_t number, struct mcv_error *err)
{
    const char *folder = run->batch->options.output_dir;
    if (!number)
        return mcv_format(err, "%s/%s.png", folder, file->stem);
    struct mcv_path numbered = {.stem = mcv_format(err, "%s-%zu", file->stem, number)};
    if (!numbered.stem)
        return NULL;
    const struct mcv_path *rival = bsearch(&numbered, run->by_stem, run->stem_count, sizeof numbered, compare_stems);
    char *target = rival ? NULL : mcv_format(err, "%s/%s.png", folder, numbered.stem);
    if (rival)
        mcv_fail(err, MCV_BAD_INPUT, "%s and %s would both be written to %s/%s.png", file->path, rival->path, folder,
                 rival->stem);
    free((char *)numbered.stem);
    return target;
}

/* A file that is its own target is no result, and must fail as one that would be overwritten. */
static bool is_done(const struct run *run, const struct mcv_path *file, const char *target)
{
    struct stat result;
    return run->batch->options.skip_existing && !stat(target, &result) && S_ISREG(result.st_mode) && result.st_size &&
           !mcv_is_same_file(file->path, target);
}

/* Keeps this shard's files, less those whose results are there and need no rows. */
static int deal_files(struct run *run, struct mcv_error *err)
{
    size_t kept = 0;
    run->deals_images = run->paths.count == 1;
    for (size_t i = 0; i < run->paths.count; i++) {
        const struct mcv_path *file = &run->paths.items[i];
        bool wanted = run->deals_images || (int)(i % run->job->shards) == run->job->shard;
        if (wanted && run->batch->options.skip_existing && !run->batch->header) {
            char *target = name_target(run, file, 0, err);
            if (!target)
                return -1;
            wanted = !is_done(run, file, target);
            free(target);
        }
        if (wanted)
            run->paths.items[kept++] = *file;
    }
    run->paths.count = kept;
    return 0;
}

static int make_parents(char *path, struct mcv_error *err)
{
    int result = 0;
    for (char *slash = path; !result && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0777) && errno != EEXIST)
            result = mcv_fail_errno(err, path);
    }
    return result;
}

static int take(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)block;
    struct run *run = context;
    struct slot *slot = &run->slots[worker];
    slot->fault.status = MCV_OK;
    int result;
    do
        result = mcv_source_take(run->source, &slot->packet, &slot->fault);
    while (result > 0 && run->deals_images &&
           (int)((MCV_MAX(slot->packet.number, 1) - 1) % run->job->shards) != run->job->shard);
    if (slot->fault.status == MCV_BAD_USAGE) {
        *err = slot->fault;
        return -1;
    }
    return result ? 0 : MCV_STOP;
}

static int write_header(struct run *run, struct mcv_error *err)
{
    const char *header = run->has_header ? NULL : run->batch->header;
    run->has_header = true;
    return header ? mcv_output_write(run->output, header, strlen(header), err) : 0;
}

static int write_results(struct run *run, struct mcv_batch_item *item, struct mcv_error *err)
{
    if (!run->output)
        return 0;
    return write_header(run, err) ? -1
                                  : mcv_output_drain(run->output, run->batch->header ? &item->rows : &item->png, err);
}

int mcv_batch_flush(struct mcv_batch_item *item, struct mcv_error *err)
{
    struct slot *slot = (struct slot *)item;
    slot->write_failed = slot->run->one_at_a_time && write_results(slot->run, item, err);
    return slot->write_failed ? -1 : 0;
}

static int check_results(const struct mcv_batch_item *item, struct mcv_error *err)
{
    return item->rows.failed || item->png.failed ? mcv_fail_memory(err) : 0;
}

static void process(const struct run *run, struct slot *slot, bool done)
{
    const struct mcv_batch *batch = run->batch;
    struct mcv_batch_item *item = &slot->item;
    const char *stem = run->paths.items[slot->packet.file].stem, *slash = strrchr(stem, '/');
    const char *base = slash ? slash + 1 : stem;
    item->name = slot->packet.name.data;
    item->key = (uint64_t)crc32_z(0, (const Bytef *)base, strlen(base)) << 32 | MCV_MAX(slot->packet.number, 1);
    item->resumed = done && batch->rows_of_resumed;
    item->wants_png = !done && (slot->target || !batch->header);
    item->image = item->resumed ? mcv_image_read(run->job, slot->target, batch->mode, &slot->fault)
                                : mcv_packet_decode(&slot->packet, batch->mode, &slot->fault);
    if (item->image && (batch->process(batch->context, item, &slot->fault) || check_results(item, &slot->fault)) &&
        !slot->write_failed)
        mcv_fail(&slot->fault, slot->fault.status, "%s: %s", item->resumed ? slot->target : item->name,
                 slot->fault.message);
    mcv_image_free(item->image);
}

/* Trouble with an input is the slot's fault, and the batch goes on. Trouble with writing ends it. */
static int work(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)block;
    struct run *run = context;
    struct slot *slot = &run->slots[worker];
    const struct mcv_path *file = &run->paths.items[slot->packet.file];
    mcv_text_clear(&slot->item.png);
    mcv_text_clear(&slot->item.rows);
    slot->item.worker = worker;
    slot->run = run;
    free(slot->target);
    slot->target = NULL;
    if (slot->fault.status)
        return 0;
    if (run->batch->options.output_dir && !(slot->target = name_target(run, file, slot->packet.number, err)))
        return -1;
    bool done = slot->target && is_done(run, file, slot->target);
    if (!done || run->batch->header)
        process(run, slot, done);
    if (slot->write_failed) {
        *err = slot->fault;
        return -1;
    }
    if (!slot->target || done || slot->fault.status)
        return 0;
    if (make_parents(slot->target, err))
        return -1;
    return mcv_output_save(run->job, slot->target, slot->item.png.data, slot->item.png.length, err);
}

static int deliver(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)block;
    struct run *run = context;
    struct slot *slot = &run->slots[worker];
    if (slot->fault.status) {
        mcv_note(run->job, MCV_NOTE_SKIPPED, "%s", slot->fault.message);
        run->bad++;
        return 0;
    }
    run->good++;
    mcv_progress(run->job, "images", (double)(run->good + run->bad),
                 slot->packet.number ? 0 : (double)run->paths.count);
    return write_results(run, &slot->item, err);
}

static int prepare(struct run *run, const char *output_path, struct mcv_error *err)
{
    const struct mcv_batch *batch = run->batch;
    const char *folder = run->paths.excluded = batch->options.output_dir;
    if (batch->options.skip_existing && !folder)
        return mcv_fail(err, MCV_BAD_USAGE, "--skip-existing needs --output-dir");
    if (folder && !*folder)
        return mcv_fail(err, MCV_BAD_USAGE, "--output-dir needs the name of a folder");
    if (folder && output_path && !batch->header)
        return mcv_fail(err, MCV_BAD_USAGE, "the images go to --output or to --output-dir, not to both");
    if (mcv_paths_gather(&run->paths, run->job, batch->operands, batch->operand_count, batch->options.files_from, err))
        return -1;
    if ((folder && check_stems(run, err)) || deal_files(run, err))
        return -1;
    if ((!folder || batch->header) && !(run->output = mcv_output_open(run->job, output_path, err)))
        return -1;
    if (!folder && !batch->header && mcv_png_check_output(run->output, err))
        return -1;
    run->slots = mcv_alloc(run->job->threads, sizeof *run->slots, err);
    run->source = run->slots ? mcv_source_open(run->job, &run->paths, batch->mode, err) : NULL;
    return run->source ? 0 : -1;
}

static int run_all(struct run *run, struct mcv_error *err)
{
    static const struct mcv_pipeline stages = {take, work, deliver};
    /* A lone input is most often one image, so its first gets all the threads. */
    run->one_at_a_time = true;
    if (run->paths.count == 1 && mcv_parallel_ordered(1, 1, &stages, run, err))
        return -1;
    if (run->paths.count == 1 && !run->slots->packet.number)
        return 0;
    run->one_at_a_time = run->job->threads == 1;
    return mcv_parallel_ordered(run->job->threads, SIZE_MAX, &stages, run, err);
}

int mcv_batch_run(struct mcv_job *job, const struct mcv_batch *batch, const char *output_path, struct mcv_error *err)
{
    struct run run = {job, batch};
    int result = prepare(&run, output_path, err) ? -1 : run_all(&run, err);
    if (!result && !run.bad)
        result = write_header(&run, err);
    if (!result && run.output && (run.good || !run.bad))
        result = mcv_output_commit(run.output, err);
    else
        mcv_output_abandon(run.output);
    for (int i = 0; run.slots && i < job->threads; i++) {
        mcv_packet_release(&run.slots[i].packet);
        free(run.slots[i].item.png.data);
        free(run.slots[i].item.rows.data);
        free(run.slots[i].target);
    }
    free(run.slots);
    mcv_source_free(run.source);
    free(run.by_stem);
    mcv_paths_release(&run.paths);
    return result;
}
