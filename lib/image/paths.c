#include "image/paths.h"

#include <ctype.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "image/formats.h"

enum { MAX_LIST_BYTES = 1 << 30 };

int mcv_compare_naturally(const char *a, const char *b)
{
    const char *x = a, *y = b;
    while (*x && *y) {
        if (isdigit((unsigned char)*x) && isdigit((unsigned char)*y)) {
            x += strspn(x, "0");
            y += strspn(y, "0");
            size_t x_digits = strspn(x, "0123456789"), y_digits = strspn(y, "0123456789");
            int order = x_digits == y_digits ? memcmp(x, y, x_digits) : x_digits < y_digits ? -1 : 1;
            if (order)
                return order;
            x += x_digits;
            y += y_digits;
        } else if (*x == *y) {
            x++;
            y++;
        } else {
            break;
        }
    }
    return *x == *y ? strcmp(a, b) : (unsigned char)*x - (unsigned char)*y;
}

bool mcv_is_regular_file(const char *path)
{
    struct stat status;
    return !mcv_is_standard_stream(path) && !stat(path, &status) && S_ISREG(status.st_mode);
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Where the extension's dot is, or the end. */
static const char *extension(const char *path)
{
    const char *name = base_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

/* `stem` points into `path`. */
static int add_file(struct mcv_paths *paths, struct mcv_job *job, const char *path, const char *stem,
                    struct mcv_error *err)
{
    struct mcv_path item = {mcv_pool_adopt(&paths->pool, mcv_strdup(path, err), err)};
    if (mcv_is_standard_stream(path))
        item.stem = "stdin";
    else
        item.stem = mcv_pool_adopt(&paths->pool, mcv_format(err, "%.*s", (int)(extension(path) - stem), stem), err);
    if (!item.path || !item.stem || MCV_RESERVE(paths->items, paths->capacity, paths->count + 1, err))
        return -1;
    paths->items[paths->count++] = item;
    return mcv_input_protect(job, path, err);
}

/* Folders also hold notes and lists. Names of image formats that we do not read count, so that those files are
 * reported and not passed over in silence. */
static bool is_image(struct mcv_job *job, const char *path)
{
    static const char *const known[] = {".png", ".jpg",  ".jpeg", ".jpe", ".jfif", ".pgm",  ".ppm",  ".pbm",  ".pnm",
                                        ".tif", ".tiff", ".bmp",  ".gif", ".webp", ".heic", ".heif", ".avif", ".jxl"};
    for (size_t i = 0; i < MCV_COUNT(known); i++)
        if (strcasecmp(extension(path), known[i]) == 0)
            return true;
    bool image = mcv_file_starts_as_image(path);
    if (!image)
        mcv_note(job, MCV_NOTE_DETAIL, "%s: passed over, as it is no image", path);
    return image;
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return mcv_compare_naturally((*a)->fts_name, (*b)->fts_name);
}

static bool is_excluded(const struct mcv_paths *paths, const FTSENT *entry)
{
    struct stat excluded;
    if (entry->fts_name[0] == '.')
        return true;
    return entry->fts_info == FTS_D && paths->excluded && !stat(paths->excluded, &excluded) &&
           excluded.st_dev == entry->fts_statp->st_dev && excluded.st_ino == entry->fts_statp->st_ino;
}

static int add_folder(struct mcv_paths *paths, struct mcv_job *job, const char *folder, struct mcv_error *err)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL, compare_entries);
    if (!walk)
        return mcv_fail_errno(err, folder);
    size_t before = paths->count, prefix = 0;
    int result = 0;
    for (FTSENT *entry; !result && (entry = fts_read(walk));) {
        if (entry->fts_level == 1)
            prefix = entry->fts_pathlen - entry->fts_namelen;
        if (entry->fts_level > 0 && is_excluded(paths, entry))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
            mcv_note(job, MCV_NOTE_SKIPPED, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if ((entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE) && is_image(job, entry->fts_path))
            result = add_file(paths, job, entry->fts_path, entry->fts_path + prefix, err);
    }
    fts_close(walk);
    if (!result && paths->count == before)
        return mcv_fail(err, MCV_BAD_INPUT, "%s: holds no images", folder);
    return result;
}

static int add_operand(struct mcv_paths *paths, struct mcv_job *job, const char *path, struct mcv_error *err)
{
    struct stat status;
    if (!mcv_is_standard_stream(path) && !stat(path, &status) && S_ISDIR(status.st_mode))
        return add_folder(paths, job, path, err);
    return add_file(paths, job, path, base_name(path), err);
}

/* Names end at line breaks or, if there are any, at NULs alone, as find -print0 writes them. */
static int add_list(struct mcv_paths *paths, struct mcv_job *job, const char *list, struct mcv_error *err)
{
    struct mcv_text text = {0};
    int result = mcv_input_slurp(job, list, MAX_LIST_BYTES, &text, err);
    if (!result && (strncmp(text.data, "\xff\xfe", 2) == 0 || strncmp(text.data, "\xfe\xff", 2) == 0))
        result = mcv_fail(err, MCV_BAD_INPUT, "%s: is UTF-16: save it as UTF-8", mcv_input_name(list));
    if (!result) {
        const char *ends = strlen(text.data) < text.length ? "" : "\r\n";
        size_t at = strncmp(text.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        for (size_t length; !result && at < text.length; at += length + 1) {
            length = strcspn(text.data + at, ends);
            text.data[at + length] = '\0';
            if (length)
                result = add_operand(paths, job, text.data + at, err);
        }
    }
    free(text.data);
    return result;
}

int mcv_paths_gather(struct mcv_paths *paths, struct mcv_job *job, const char *const *operands, size_t count,
                     const char *files_from, struct mcv_error *err)
{
    if (!count && !files_from)
        return add_operand(paths, job, "-", err);
    for (size_t i = 0; i < count; i++)
        if (add_operand(paths, job, operands[i], err))
            return -1;
    return files_from ? add_list(paths, job, files_from, err) : 0;
}

void mcv_paths_release(struct mcv_paths *paths)
{
    free(paths->items);
    mcv_pool_release(&paths->pool);
    *paths = (struct mcv_paths){0};
}
