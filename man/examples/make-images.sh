#!/bin/sh
# Draws small outdoor scenes in the current folder, for the manual's examples: photo.jpg, photos/1.jpg to 4.jpg, their
# labels in truth/, their outlines in outlines/, and classes.txt. Needs awk and netpbm.
set -eu
export LC_ALL=C

# scene NUMBER: writes NUMBER.ppm, and its labels and outlines as NUMBER.labels and NUMBER.lines.
scene() {
    awk -v scene="$1" 'function random() { return (state = state * 16807 % 2147483647) / 2147483647 }
    function paint(kind, r, g, b, grain) {
        class = kind
        grain *= random() - 0.5
        red = r + grain; green = g + grain; blue = b + grain
    }
    function level(value) { return value < 0 ? 0 : value > 255 ? 255 : int(value) }
    function blotch(x, y, size) { return blotches[(int(x / size) * 37 + int(y / size) * 101) % 499] }
    function ground(x, y,    depth, across, shade) {
        depth = (y - horizon) / (height - horizon)
        across = (x - middle) / (14 + 170 * depth)
        shade = 0.7 + 0.5 * blotch(x, y, 2)
        if (across * across > 1) paint(1, 88 * shade, 122 * shade, 48 * shade, 36)
        else if (across * across < 0.0003 && int(8 * sqrt(depth)) % 2) paint(2, 205, 203, 195, 8)
        else paint(2, 128 - 22 * depth, 125 - 22 * depth, 124 - 22 * depth, 9)
    }
    function house(x, y,    column, row) {
        column = (x - left) % 20; row = (y - top) % 24
        if (y < top) paint(3, 96, 76, 70, y % 3 ? 10 : 40)
        else if (column < 6 || column > 15 || row < 7 || row > 20) paint(3, 176, 128 + 8 * scene, 104 + 8 * scene, 14)
        else if (column == 6 || column == 15 || row == 7 || row == 20 || row == 13) paint(3, 226, 222, 214, 6)
        else paint(3, 52, 58, 66, 14)
    }
    function crown(x, y,    shade) {
        shade = 0.35 + 0.5 * blotch(x, y, 3) + 0.5 * blotch(x + y / 2, y, 7)
        paint(1, 62 * shade, 88 * shade, 38 * shade, 34)
    }
    function pixel(x, y,    reach) {
        reach = 46 + 12 * blotch(x, y, 5)
        if ((x - tree) ^ 2 + (y - horizon + 46) ^ 2 < reach ^ 2) crown(x, y)
        else if (x >= left && x < left + 102 && y < horizon + 12 && y > top - 22 + 0.43 * sqrt((x - left - 51) ^ 2))
            house(x, y)
        else if (y > horizon) ground(x, y)
        else if (y > horizon - 12 - 5 * sin(x / 17 + scene) - 5 * blotch(x, 0, 4)) crown(x, y)
        else paint(0, 118 + 0.62 * y, 162 + 0.42 * y, 222 + 0.14 * y, 2)
    }
    BEGIN {
        width = 288; height = 216; state = 12345 + 7919 * scene
        for (i = 0; i < 499; i++) blotches[i] = random()
        horizon = 122 + int(16 * random()); top = horizon - 64
        middle = 130 + 28 * random()
        left = scene % 2 ? 4 + 2 * scene : 182 - 2 * scene
        tree = scene % 2 ? 226 + 3 * scene : 50 + 3 * scene
        photo = scene ".ppm"; labels = scene ".labels"; lines = scene ".lines"
        print "P3", width, height, 255 >photo
        print "P2", width, height, 255 >labels
        print "P2", width, height, 255 >lines
        for (y = 0; y < height; y++)
            for (x = 0; x < width; x++) {
                pixel(x, y)
                print level(red), level(green), level(blue) >photo
                print class >labels
                print ((x && class != above[x - 1]) || (y && class != above[x]) ? 255 : 0) >lines
                above[x] = class
            }
    }'
}

mkdir -p photos truth outlines
for number in 1 2 3 4; do
    scene $number
    pnmtojpeg --quality=90 $number.ppm >photos/$number.jpg
    pamtopng $number.labels >truth/$number.png
    pamtopng $number.lines >outlines/$number.png
    rm $number.ppm $number.labels $number.lines
done
cp photos/1.jpg photo.jpg
printf '%s\n' '0 sky #56b4e9' '1 vegetation #009e4d' '2 road #808080' '3 building #d55e00' >classes.txt
