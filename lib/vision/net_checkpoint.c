#include "vision/net_checkpoint.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "vision/bytes.h"

enum { FORMAT = 2, MAX_BYTES = 1 << 30 };
static const char MAGIC[16] = "mcv checkpoint\n";

struct header {
    char magic[sizeof MAGIC];
    uint32_t format, fingerprint;
    uint64_t seed;
    uint32_t step;
    uint32_t sum; /* CRC-32 of the file, with zero here */
};

void mcv_checkpoint_mark(struct mcv_checkpoint *checkpoint, const void *bytes, size_t size)
{
    checkpoint->fingerprint = crc32_z(checkpoint->fingerprint, bytes, size);
}

void mcv_checkpoint_mark_data(struct mcv_checkpoint *checkpoint, const struct mcv_dataset *data)
{
    for (const struct mcv_example *example = data->examples; example < data->examples + data->count; example++) {
        size_t pixels = (size_t)example->picture.width * example->picture.height;
        mcv_checkpoint_mark(checkpoint, &example->picture.width, sizeof example->picture.width);
        mcv_checkpoint_mark(checkpoint, example->picture.rgb, 3 * pixels * sizeof *example->picture.rgb);
        mcv_checkpoint_mark(checkpoint, example->truth, pixels);
    }
}

static size_t file_size(const struct mcv_checkpoint *checkpoint)
{
    return sizeof(struct header) + (checkpoint->arrays[0].count + checkpoint->arrays[1].count) * sizeof(float);
}

static uint32_t sum_of(struct header header, const struct mcv_text *file)
{
    header.sum = 0;
    uLong sum = crc32_z(0, (const Bytef *)&header, sizeof header);
    return crc32_z(sum, (const Bytef *)file->data + sizeof header, file->length - sizeof header);
}

static int restore(struct mcv_job *job, struct mcv_checkpoint *checkpoint, const struct mcv_text *file, bool any_seed,
                   struct mcv_error *err)
{
    struct mcv_cursor cursor = {(const uint8_t *)file->data, file->length};
    struct header header;
    mcv_get_bytes(&cursor, &header, sizeof header);
    if (memcmp(header.magic, MAGIC, sizeof MAGIC) != 0)
        return mcv_fail(err, MCV_BAD_INPUT, "%s: not a checkpoint; name another file with --checkpoint",
                        checkpoint->path);
    if (header.format != FORMAT || header.sum != sum_of(header, file))
        return mcv_fail(err, MCV_BAD_INPUT, "%s: the checkpoint is %s; remove it to start again", checkpoint->path,
                        header.format != FORMAT ? "of another release" : "damaged");
    if (header.fingerprint != checkpoint->fingerprint || file->length != file_size(checkpoint) ||
        (header.seed != checkpoint->seed && !any_seed))
        return mcv_fail(err, MCV_BAD_INPUT,
                        "%s: the checkpoint is from other data, options or seed; repeat that run's command to finish "
                        "it, or remove the file",
                        checkpoint->path);
    for (size_t i = 0; i < MCV_COUNT(checkpoint->arrays); i++)
        mcv_get_bytes(&cursor, checkpoint->arrays[i].values, checkpoint->arrays[i].count * sizeof(float));
    checkpoint->seed = header.seed;
    checkpoint->step = header.step;
    checkpoint->written = true;
    mcv_note(job, MCV_NOTE_WARNING, "%s: resuming after step %u, with seed %llu", checkpoint->path, header.step,
             (unsigned long long)header.seed);
    return 0;
}

int mcv_checkpoint_resume(struct mcv_job *job, struct mcv_checkpoint *checkpoint, bool any_seed, struct mcv_error *err)
{
    if (!checkpoint->path || (access(checkpoint->path, F_OK) && errno == ENOENT))
        return 0;
    struct mcv_job reading = MCV_JOB_DEFAULTS; /* the run's own job would refuse to replace the file later */
    struct mcv_text file = {0};
    int result = mcv_input_slurp(&reading, checkpoint->path, MAX_BYTES, &file, err);
    if (!result)
        result = restore(job, checkpoint, &file, any_seed, err);
    mcv_job_release(&reading);
    free(file.data);
    return result;
}

int mcv_checkpoint_save(struct mcv_job *job, struct mcv_checkpoint *checkpoint, struct mcv_error *err)
{
    if (!checkpoint->path)
        return 0;
    struct header header = {"", FORMAT, checkpoint->fingerprint, checkpoint->seed, checkpoint->step};
    struct mcv_text file = {0};
    memcpy(header.magic, MAGIC, sizeof MAGIC);
    mcv_text_append(&file, &header, sizeof header);
    for (size_t i = 0; i < MCV_COUNT(checkpoint->arrays); i++)
        mcv_put_floats(&file, checkpoint->arrays[i].values, checkpoint->arrays[i].count);
    int result = file.failed ? mcv_fail_memory(err) : 0;
    if (!result) {
        header.sum = sum_of(header, &file);
        memcpy(file.data, &header, sizeof header);
        result = mcv_output_save(job, checkpoint->path, file.data, file.length, err);
    }
    checkpoint->written |= !result;
    free(file.data);
    return result;
}

void mcv_checkpoint_remove(const struct mcv_checkpoint *checkpoint)
{
    if (checkpoint->written)
        unlink(checkpoint->path);
}
