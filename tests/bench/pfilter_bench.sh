# shellcheck shell=bash
awk 'BEGIN { print "y"; for (i = 0; i < 100; i++) print (x += rand() - 0.5) + 3 * (rand() - 0.5) }' >level.tsv
model='var x ~ normal(0, 2); next x ~ normal(x, 0.3); y ~ normal(x, 0.9)'
measure '100 rows, 1e3 particles' pfilter -n 1e3 "$model" level.tsv
measure '100 rows, 1e6 particles' pfilter -n 1e6 "$model" level.tsv
measure '100 rows, 1e5 particles, smoothed' pfilter -n 1e5 --smooth "$model" level.tsv

# video WIDTH HEIGHT SIDE: 60 colour frames, in which four squares drift right from x = SIDE, at y = SIDE, 3 SIDE...
video() {
    awk -v width="$1" -v height="$2" -v side="$3" 'BEGIN {
        for (x = 0; x < width; x++) ground = ground sprintf("%c%c%c", 40 + x % 23, 50 + x % 17, 60)
        for (x = 0; x < side; x++) square = square (x < side / 2 ? "~z!" : "~!z")
        for (n = 0; n < 60; n++) {
            print "P6", width, height, 255
            row = substr(ground, 1, 3 * (side + 3 * n)) square substr(ground, 3 * (2 * side + 3 * n) + 1)
            for (y = 0; y < height; y++) printf "%s", (int(y / side) % 2 && y < 8 * side ? row : ground)
        }
    }'
}

video 320 240 24 >small.ppm
measure '60 frames of 320x240, 1 object' pfilter --track 24,24,24,24 small.ppm
video 1920 1080 120 >large.ppm
measure '60 frames of 1920x1080, 4 objects' pfilter --track=120,{120,360,600,840},120,120 large.ppm
