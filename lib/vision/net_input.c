#include "vision/net_input.h"

#include <stdlib.h>
#include <string.h>

static int reflect(int at, int size)
{
    int last = size - 1;
    return last ? last - abs(abs(at) % (2 * last) - last) : 0;
}

/* An input is sample * scale - shift. The row's has a scale of 0. */
typedef float inputs __attribute__((vector_size(16)));

static inline inputs inputs_of(const uint16_t *rgb, inputs scale, inputs shift)
{
    const int __attribute__((vector_size(16))) samples = {rgb[0], rgb[1], rgb[2]};
    return __builtin_convertvector(samples, inputs) * scale - shift;
}

void mcv_net_input_from_picture(const struct mcv_net *net, const struct mcv_picture *picture, bool mirrored,
                                const struct mcv_tensor *input)
{
    enum { OVERHANG = 3 }; /* pixels that a whole vector may reach past its own */
    const int width = input->width, channels = input->channels, own = picture->width;
    inputs scale = {0}, shift = {0};
    for (int c = 0; c < net->shape.colours; c++) {
        scale[c] = net->gain[c] / UINT16_MAX;
        shift[c] = net->mean[c] * net->gain[c];
    }
    for (int y = input->top; y < input->height; y++) {
        int source = reflect(y - 1, picture->height);
        if (net->shape.sees_row)
            shift[channels - 1] = -mcv_net_row_input((float)(picture->top + source) + 0.5F, picture->full_height);
        const uint16_t *rgb = picture->rgb + (size_t)3 * own * source;
        float *to = mcv_tensor_at(input, 0, y);
        for (int x = 0; x < width; x++, to += channels) {
            int column = mirrored ? width - 2 - x : x - 1;
            inputs values =
                inputs_of(rgb + 3 * ((unsigned)column < (unsigned)own ? column : reflect(column, own)), scale, shift);
            if (x + OVERHANG < width)
                memcpy(to, &values, sizeof values);
            else
                for (int c = 0; c < channels; c++)
                    to[c] = values[c];
        }
    }
}
