#!/bin/sh
# Runs each workload briefly on each allocator. The workloads check their results; nothing here
# looks at a time.
. tests/tap.sh
programs=$1/bench

for allocator in lull boehm glibc mimalloc; do
    for workload in trees churn churn-data ring pairs page-pairs; do
        passes "$workload gives the right result on $allocator" '^operations [1-9]' \
            "$programs/$allocator" "$workload" 1
    done
    for workload in gateway duktape; do
        passes "$workload gives the right result on $allocator" '^heap 4194304$' \
            "$programs/$allocator" -k 4096 "$workload" 5
    done
done
for allocator in lull boehm; do
    for workload in ring-default mark-list mark-tree mark-graph mark-comb holes no-holes; do
        passes "$workload gives the right result on $allocator" '^operations [1-9]' \
            "$programs/$allocator" "$workload" 1
    done
    passes "gateway-idle gives the right result on $allocator" '^operations [1-9]' \
        "$programs/$allocator" -k 4096 gateway-idle 5
    fails "$allocator is held to the size of its heap" '^out of memory' \
        "$programs/$allocator" -h 100 churn 1
done
for allocator in lull-threads boehm-threads; do
    for workload in '-t 2 trees' '-i 1 churn' '-i 1 mark-tree' '-i 1 mark-graph'; do
        passes "$workload gives the right result on $allocator" '^operations [1-9]' \
            sh -c "$programs/$allocator $workload 2"
    done
done
passes 'the graph survives the least mark stack' '^operations [1-9]' \
    "$programs/lull" -m 16 mark-graph 1
for workload in table callback permanent ephemerons; do
    passes "$workload gives the right result" '^objects 5000' "$programs/lifetimes" "$workload" 5000
done
fails 'an unknown workload is named' "no such workload: 'tress'" "$programs/lull" tress
fails 'a bad scale is named' "not a number.*'-1'" "$programs/lull" trees -- -1
fails 'a bad depth is named' "not an even depth.*'13'" "$programs/lull" -d 13 trees

manual=$(mktemp -d)
page=$manual/figures.md
trap 'rm -r "$manual"' EXIT
report="tests/bench/report/main.py --build $(dirname "$1") --manual $manual"
fails 'a manual with no place for a table is refused' "0 pages .* a place for 'tiny'" sh -c "$report tiny"
printf 'before\n<!-- tiny -->\nstale\n<!-- end -->\nafter\n' >"$page"
passes 'the report replaces its table and nothing else' \
    '^before <!-- tiny --> \|.*[0-9]% .*\| <!-- end --> after $' \
    sh -c "$report tiny >/dev/null && ! grep stale $page && tr -s '\n' ' ' <$page"
fails 'an unknown benchmark is named' "invalid choice: 'tinny'" sh -c "$report tinny"
finish
