# shellcheck shell=bash
# A small job for each main path of each tool. Each reads files from `make_inputs`, and writes only into the folder out.
# shellcheck source=tests/cli/images.sh
. "$ROOT/tests/cli/images.sh"

# shellcheck disable=SC2034 # The tests read it.
declare -A JOBS=(
    [mcint_boxes]="mcint -s 1 --tol 1e-2 -o out/table 'x^2 + y^2 < 1; out r = x^2' x=-1:1 y=-1:1"
    [mcint_peaks]="mcint -s 1 --tol 1e-2 -o out/table 'exp(-sum((x - 3)^2))' 'x[4]=-inf:inf'"
    [mcint_cone]="mcint -s 1 --tol 4e-3 -o out/table 'x[1]^-0.5 * (sum(x) < 0.5)' 'x[4]=0:1'"
    [mcint_mixture]="mcint -s 1 --tol 5e-3 -o out/table 'exp(-sum((x - 9)^2)) + exp(-sum(abs(x + 9)))' 'x[4]=-inf:inf'"
    [mcint_ends]="mcint -s 1 --tol 1e-2 -o out/table '(exp(x) - 1 - x) / x^2; out rare = x > 0.999' x=0:1"
    [mcint_proposal]="mcint -s 1 --tol 1e-2 -o out/table 'propose x ~ normal(0, 1); exp(-x^2)' x=-inf:inf"
    [mcint_grid]="mcint --method grid -o out/table 'out y = x' x=0:1"
    [mcint_each]="mcint -s 1 --tol 1e-2 --method vegas -n 1e4 --each constants.tsv -o out/table 'exp(-c * x)' x=0:1"
    [mcint_mean]="mcint -o out/table 'out d = y - x' line.tsv"
    [mcint_merge]="mcint --merge -o out/table share.tsv"
    [rejsample]="rejsample -s 1 -n 50 -o out/table 'exp(-x^2)' x=-inf:inf"
    [rejsample_proposal]="rejsample -s 1 -n 50 -o out/table 'propose x ~ normal(0, 2); exp(-x^2)' x=-inf:inf"
    [rejsample_weights]="rejsample -s 1 -n 50 --weights -o out/table 'var x ~ normal(0, 1); x > -1'"
    [rejsample_image]="rejsample -s 1 -n 50 --image photo.jpg -o out/table"
    [mhsample]="mhsample -s 1 -n 400 --chains 2 --warmup 150 -f line.mcv -o out/table line.tsv"
    [mhsample_mixed]="mhsample -s 1 -n 300 --chains 1 --warmup 200 --init line.tsv -o out/table 'var k ~ poisson(3); var x; normal_pdf(x, -9, 1) + normal_pdf(x, 9, 1)'"
    [mhsample_maximize]="mhsample -s 1 -n 30 --chains 1 --warmup 30 --maximize -o out/table 'exp(-x^2)' x=-2:2"
    [pfilter]="pfilter -s 1 -n 200 --smooth --quantiles 50 --particles out/particles -f level.mcv -o out/table level.tsv"
    [pfilter_constant]="pfilter -s 1 -n 200 --threshold 1 -o out/table 'var x ~ normal(0, 5); y ~ normal(x, 1)' level.tsv"
    [pfilter_track]="pfilter -s 1 -n 50 --track 4,4,12,12 --draw out/frames -o out/table images"
    [mcstat]="mcstat -o out/table level.tsv"
    [mcstat_saved]="mcstat -o out/table saved.csv saved.csv"
    [program_levels]="mcint -s 1 --method plain -n 500 --tol 1 -f levels.mcv -o out/table saved.csv c=2"
    [mcchain_weights]="mcchain --steps 99 --start weights.txt -o out/table chain.txt"
    [mcchain]="mcchain -o out/table chain.txt"
    [mcchain_simulate]="mcchain -s 1 --simulate 100 --start 1,1 -o out/table chain.txt"
    [mcchain_metropolis]="mcchain --metropolis 1,3 -o out/table chain.txt"
    # As tables, since fontconfig does not survive a failed allocation.
    [mcgraph]="mcgraph --curve '2 * x' --size x --error x -o out/chart.tsv -x x -y y -k scatter line.tsv"
    [mcgraph_lines]="mcgraph -x .row -y estimate,evals -c .file -o out/chart.tsv share.tsv share.tsv"
    [mcgraph_bars]="mcgraph -k bar -x name -y estimate -o out/chart.tsv share.tsv"
    [mcgraph_traces]="mcgraph -k trace -o out/chart.tsv chain.txt"
    [mcgraph_matrix]="mcgraph -k matrix -o out/chart.tsv chain.txt"
    [mcgraph_pairs]="mcgraph -k pairs -y x,y -c id -o out/chart.tsv boxes.tsv"
    [mcgraph_tracks]="mcgraph -o out/chart.tsv boxes.tsv"
    [mcgraph_grid]="mcgraph -k matrix -x frame -y id -c x -o out/chart.tsv boxes.tsv"
    [mcgraph_particles]="mcgraph -o out/chart.tsv cloud.tsv"
    [mcgraph_frames]="mcgraph --frames c --panel .file -x .row --curve x -o out/chart.tsv constants.tsv constants.tsv"
    [mcgraph_picture]="mcgraph -o out/chart.png line.tsv"
    [edgeprob]="edgeprob --thin --skip-existing -O out/maps images"
    [pixlabel]="pixlabel -m hist --areas --potts 1 --skip-existing -O out/maps -o out/table images"
    [pixfeat]="pixfeat -O out/maps gradient:1 photo.jpg plain.ppm scan.tif"
    [pixscore]="pixscore --classes classes.txt -o out/table truth truth"
    [pixscore_edges]="pixscore --edges -t 3 -o out/table images outlines"
    [pixtrain_hist]="pixtrain -s 1 --method hist --filters gradient:1 -o out/model images truth"
    [pixtrain_boost]="pixtrain -s 1 --edges --method boost --rounds 2 --filters gradient:1 -o out/model images outlines"
    [pixtrain_net]="pixtrain -s 1 --method net --capacity small --steps 2 --checkpoint-every 1 -o out/model images truth"
)

# Two grey pixels, without the tags of text that libtiff 4.5 crashes on when its own allocation fails.
tiff() {
    local entry
    printf 'II*\0\x0a\0\0\0\x20\xe0\x06\0'
    for entry in 00:02 01:01 02:08 06:01 11:08 17:02; do
        printf '%b' "\x${entry%:*}\x01\x03\0\x01\0\0\0\x${entry#*:}\0\0\0"
    done
    printf '\0\0\0\0'
}

make_inputs() {
    local k
    cp "$ROOT"/man/examples/{line.tsv,line.mcv} .
    printf 'c\n1\n2\n' >constants.tsv
    printf 'name\testimate\tstderr\tevals\nintegral\t1\t0.1\t100\nintegral\t2\t0.1\t100\n' >share.tsv
    echo 'var x ~ normal(0, 1); next x ~ normal(x, 1); y ~ normal(x, 1)' >level.mcv
    printf 'y\n0.1\n0.5\nNA\n1\n' >level.tsv
    printf 'Title\n\nday,g,X.1,X.2\n,,[m],[m]\n2024-01-02,7,1,2\n2024-01-03,a,3,5%%\n2024-01-04,b,3,1\nTotal,,7,3.05\n' >saved.csv
    echo 'var a[levels(G)] in 0:1; var b[levels(day)] in 0:1; sum(scan(c, prev^2 / 9 + a[g] * b[day]) * (X @ [1, 2]))' >levels.mcv
    printf 'state w\n2 1\n1 3\n' >weights.txt
    printf '0.9 0.1\n0.3 0.7\n' >chain.txt
    printf '%s\n' frame,id,x,y,w,h,confidence {1,2},{1,2},3,4,5,6,1 >boxes.tsv
    printf '%s\n' x,.step,.log_weight {5,7},{1,2},0 >cloud.tsv
    printf '0 dark\n1 light\n' >classes.txt
    mkdir images truth outlines
    for k in 1 2; do
        SEED=$k png 24 24 "(x > 9 + $k) * 150 + 60 * noise" >images/$k.png
        png 24 24 "(x > 9 + $k)" >truth/$k.png
        png 24 24 "(x == 9 + $k) * 255" >outlines/$k.png
    done
    pngtopam images/1.png | pgmtoppm orange >plain.ppm
    pnmtojpeg plain.ppm >photo.jpg
    tiff >scan.tif
}
