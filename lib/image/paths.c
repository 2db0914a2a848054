#include "image/paths.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "image/sniff.h"

enum { MAX_LIST_BYTES = 1 << 28 };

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

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return mcv_compare_naturally((*a)->d_name, (*b)->d_name);
}

/* Not hidden, nor one of the folders in which file systems and servers keep thumbnails and deleted files. */
static int is_visible(const struct dirent *entry)
{
    static const char *const private[] = {"@eaDir", "#recycle", "$RECYCLE.BIN", "System Volume Information",
                                          "lost+found"};
    for (size_t i = 0; i < MCV_COUNT(private); i++)
        if (strcasecmp(entry->d_name, private[i]) == 0)
            return false;
    return entry->d_name[0] != '.';
}

struct folder {
    const char *path;
    struct stat status;
    const struct folder *parent; /* NULL for the operand */
    size_t prefix;               /* where stems start in the paths below it */
};

static bool is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool mcv_is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return !stat(a, &first) && !stat(b, &second) && is_same(&first, &second);
}

static int add_folder(struct mcv_paths *paths, struct mcv_job *job, const struct folder *folder, struct mcv_error *err);

/* A link that leads nowhere is added if it has an image's name, so that it is reported in its turn. */
static int add_entry(struct mcv_paths *paths, struct mcv_job *job, const struct folder *parent, const char *path,
                     struct mcv_error *err)
{
    struct folder entry = {path, .parent = parent, .prefix = parent->prefix};
    bool found = !stat(path, &entry.status);
    if (!found && errno != ENOENT)
        mcv_note(job, MCV_NOTE_SKIPPED, "%s: %s", path, strerror(errno));
    else if (!found || S_ISREG(entry.status.st_mode))
        return is_image(job, path) ? add_file(paths, job, path, path + entry.prefix, err) : 0;
    if (!found || !S_ISDIR(entry.status.st_mode) || (paths->excluded && mcv_is_same_file(path, paths->excluded)))
        return 0;
    for (; parent; parent = parent->parent)
        if (is_same(&parent->status, &entry.status))
            return 0;
    return add_folder(paths, job, &entry, err);
}

static const char *separator_after(const char *folder)
{
    return folder[strlen(folder) - 1] == '/' ? "" : "/";
}

static int add_folder(struct mcv_paths *paths, struct mcv_job *job, const struct folder *folder, struct mcv_error *err)
{
    struct dirent **entries = NULL;
    int count = scandir(folder->path, &entries, is_visible, compare_entries), result = 0;
    if (count < 0 && errno == ENOMEM)
        return mcv_fail_errno(err, folder->path);
    if (count < 0)
        mcv_note(job, MCV_NOTE_SKIPPED, "%s: %s", folder->path, strerror(errno));
    for (int i = 0; i < count; i++) {
        char *path =
            result ? NULL : mcv_format(err, "%s%s%s", folder->path, separator_after(folder->path), entries[i]->d_name);
        result = path ? add_entry(paths, job, folder, path, err) : -1;
        free(path);
        free(entries[i]);
    }
    free(entries);
    return result;
}

/* Among other operands, a folder without images is one more bad file. */
static int add_operand(struct mcv_paths *paths, struct mcv_job *job, const char *path, bool alone,
                       struct mcv_error *err)
{
    struct folder folder = {path};
    if (mcv_is_standard_stream(path) || stat(path, &folder.status) || !S_ISDIR(folder.status.st_mode))
        return add_file(paths, job, path, base_name(path), err);
    folder.prefix = strlen(path) + strlen(separator_after(path));
    size_t before = paths->count;
    if (add_folder(paths, job, &folder, err))
        return -1;
    if (paths->count == before && alone)
        return mcv_fail(err, MCV_BAD_INPUT, "%s: holds no images", path);
    if (paths->count == before)
        mcv_note(job, MCV_NOTE_SKIPPED, "%s: holds no images", path);
    return 0;
}

/* Takes off the padding and quotes that editors and spreadsheets add, and turns the backslashes of Windows. */
static char *tidy(char *line)
{
    line += strspn(line, " \t");
    size_t length = strlen(line), kept = 0;
    while (length && strchr(" \t,;", line[length - 1]))
        length--;
    bool quoted = length > 1 && *line == '"' && line[length - 1] == '"';
    for (size_t i = quoted; i < length - quoted; i++) {
        i += quoted && line[i] == '"' && line[i + 1] == '"';
        line[kept++] = (char)(line[i] == '\\' ? '/' : line[i]);
    }
    line[kept] = '\0';
    return line;
}

/* Names end at line breaks or, if there are any, at NULs alone, as find -print0 writes them. A line that
 * names no file as it stands is tidied. */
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
            char *name = *ends && access(text.data + at, F_OK) ? tidy(text.data + at) : text.data + at;
            if (*name)
                result = add_operand(paths, job, name, false, err);
        }
    }
    free(text.data);
    return result;
}

int mcv_paths_gather(struct mcv_paths *paths, struct mcv_job *job, const char *const *operands, size_t count,
                     const char *files_from, struct mcv_error *err)
{
    if (!count && !files_from)
        return add_operand(paths, job, "-", true, err);
    for (size_t i = 0; i < count; i++)
        if (add_operand(paths, job, operands[i], count == 1 && !files_from, err))
            return -1;
    return files_from ? add_list(paths, job, files_from, err) : 0;
}

void mcv_paths_release(struct mcv_paths *paths)
{
    free(paths->items);
    mcv_pool_release(&paths->pool);
    *paths = (struct mcv_paths){0};
}
