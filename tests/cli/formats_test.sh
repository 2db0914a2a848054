#!/bin/bash
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"
# shellcheck source=tests/cli/images.sh
. "$ROOT/tests/cli/images.sh"

# Images as netpbm writes and reads them, against what we read.

# seen FILE...: each image's three channels, as a table.
seen() {
    pixfeat --table smooth:0.3:luma/red/blue "$@" | cut -f 2-
}

# same REFERENCE: the image on standard input, as a file, is that one.
same() {
    cat >image
    seen image | cmp - <(seen "$1")
}

colours() {
    for SEED in 1 2 3; do draw 19 13 "${1:-255} * noise" "${1:-255}" >"$SEED.pgm"; done
    rgb3toppm 1.pgm 2.pgm 3.pgm
}

test_png_of_every_depth() {
    for most in 1 3 15 255 65535; do
        draw 19 13 "($most + 1) * noise" $most >grey.pgm
        pamtopng -interlace grey.pgm | same grey.pgm
    done
    colours >rgb.ppm
    pnmtopng rgb.ppm | same rgb.ppm
    colours 65535 >deep.ppm
    pamtopng deep.ppm | same deep.ppm
}

test_tiff_of_every_common_kind() {
    colours >rgb.ppm
    colours 65535 >deep.ppm
    for options in -none -packbits '-lzw -predictor=2' '-adobeflate -rowsperstrip=5'; do
        # shellcheck disable=SC2086
        for file in rgb.ppm deep.ppm 1.pgm; do pamtotiff -quiet -truecolor $options $file | same $file; done
    done
    pamtotiff -quiet rgb.ppm | same rgb.ppm
    pamtotiff -quiet -miniswhite 1.pgm | same 1.pgm
    pamditherbw -threshold 1.pgm | pamtopnm >bits.pbm
    pamtotiff -quiet -g4 bits.pbm | same bits.pbm
    exits 1 'TIFF is read only from a file' pixfeat row < <(cat image)
}

test_jpeg_of_every_common_kind() {
    colours >rgb.ppm
    for options in --progressive --greyscale --rgb --sample=1x1 --restart=1 --arithmetic; do
        pnmtojpeg $options rgb.ppm >a.jpg
        jpegtopnm -quiet a.jpg >expected
        same expected <a.jpg
    done
}

test_sixteen_bits_give_what_eight_do() {
    colours >rgb.ppm
    pamstack -quiet -tupletype RGB_ALPHA rgb.ppm 1.pgm >rgba.pam
    for file in rgb.ppm rgba.pam 1.pgm; do
        pamtopng $file >8.png
        pamdepth 65535 $file | pamtopng >16.png
        for tool in edgeprob 'pixlabel --overlay' 'pixfeat gabor'; do $tool 8.png | cmp - <($tool 16.png); done
    done
}

test_sixteen_bits_train_and_score_as_eight_do() {
    printf '0 a\n1 b\n2 c\n' >classes
    for most in 255 65535; do
        draw 20 20 '20 * int(x / 7) + 20 * noise' | pamdepth $most | pamtopng >"dark$most.png"
        draw 20 20 'y ? int(x / 7) : 255' | pamdepth $most | pamtopng >"truth$most.png"
        draw 20 20 'int(x / 8)' | pamdepth $most | pamtopng >"result$most.png"
        pixtrain -s 1 --method hist --filters smooth:1 -o "$most.model" "dark$most.png" "truth$most.png"
    done
    cmp 255.model 65535.model
    for result in result*; do
        for truth in truth*; do
            equal "$(pixscore "$result" "$truth" | cell accuracy value)" 0.85
            equal "$(pixscore --classes classes "$result" "$truth" | cell accuracy value)" 0.85
        done
    done
    equal "$(png 20 20 'int(x / 8)' 65535 | pixscore --ignore 255 - truth65535.png | cell accuracy value)" 0.85
}

test_other_formats_are_named() {
    exits 1 'but WebP' pixfeat row < <(printf 'RIFF1234WEBPVP8 ')
    exits 1 'but HTML' pixfeat row <<<'<!DOCTYPE html>'
    exits 1 'not a PNG' pixfeat row /dev/zero
    exits 1 'not a PNG' pixfeat row <<<P
    exits 1 'bad signature' pixfeat row < <(png 2 2 0 | tr -d '\r')
}

test_what_follows_the_images_of_a_pipe() {
    png 2 2 0 >a.png
    exits 0 'what follows image 1 is no image' pixfeat row < <(cat a.png - <<<junk)
    exits 1 'input\[3\]: not a PNG' pixfeat row < <(cat a.png a.png - <<<junk)
    equal "$(count_pngs <stdout)" 2
}

test_what_is_too_large_is_refused_from_its_head() {
    exits 1 '40000x40000 is outside the limits' pixfeat row < <(echo P5 40000 40000 255 | cat - /dev/zero || true)
    exits 1 'outside the limits' pixfeat row <<<'P4 1000001 1 '
    exits 1 'not a model' edgeprob -m /dev/zero
    exits 1 'larger than the limit' edgeprob -m <(printf '\211MCV\r\n\032\n\1\0\0\0\1\0\0\100' | cat - /dev/zero || true)
    exits 1 'Is a directory' edgeprob -m .
}

run_tests "$@"
