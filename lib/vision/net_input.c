#include "vision/net_input.h"

#include <stdlib.h>
#include <string.h>

static int reflect(int at, int size)
{
    int last = size - 1;
    return last ? last - abs(abs(at) % (2 * last) - last) : 0;
}

static void fill_row(const struct mcv_net *net, const uint16_t *rgb, size_t width, float row_input, float *to)
{
    const size_t channels = mcv_net_inputs(&net->shape);
    for (int c = 0; c < net->shape.colours; c++) {
        const float scale = net->gain[c] / UINT16_MAX, shift = net->mean[c] * net->gain[c];
        for (size_t x = 0; x < width; x++)
            to[x * channels + c] = (float)rgb[3 * x + c] * scale - shift;
    }
    for (size_t x = 0; net->shape.sees_row && x < width; x++)
        to[x * channels + channels - 1] = row_input;
}

void mcv_net_input_from_picture(const struct mcv_net *net, const struct mcv_picture *picture,
                                const struct mcv_tensor *input)
{
    const size_t width = picture->width, pixel_bytes = input->channels * sizeof(float);
    for (int y = 0; y < input->height; y++) {
        int source = reflect(y - 1, picture->height);
        float row_input = mcv_net_row_input((float)(picture->top + source) + 0.5F, picture->full_height);
        fill_row(net, picture->rgb + 3 * width * source, width, row_input, mcv_tensor_at(input, 1, y));
        memcpy(mcv_tensor_at(input, 0, y), mcv_tensor_at(input, reflect(-1, picture->width) + 1, y), pixel_bytes);
        for (int x = picture->width + 1; x < input->width; x++)
            memcpy(mcv_tensor_at(input, x, y), mcv_tensor_at(input, reflect(x - 1, picture->width) + 1, y),
                   pixel_bytes);
    }
}

void mcv_net_input_mirror(const struct mcv_tensor *input)
{
    const int channels = input->channels;
    for (int y = 0; y < input->height; y++) {
        float *left = mcv_tensor_at(input, 0, y), *right = mcv_tensor_at(input, input->width - 1, y);
        for (; left < right; left += channels, right -= channels)
            for (int c = 0; c < channels; c++) {
                float kept = left[c];
                left[c] = right[c];
                right[c] = kept;
            }
    }
}
