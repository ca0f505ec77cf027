#!/usr/bin/env bash
# The experiments of Zeng et al. (2019), on WMT13 English-Spanish. docs/first-study.md lists the files.
#
#     benchmarks/wmt13.sh DATA WORK
#
# Run it again to resume. With TRIAL=1 the networks are cut down, to try the commands on a CPU.
# With ESTIMATE=1 it only says how many GPU-hours it needs.
set -euo pipefail
data=$(cd "$1" && pwd)
work=$2

pool=1000000 batch=100000
masked=(--preset paper) paraphrase=(--preset paper)
if [ -n "${TRIAL:-}" ]; then
    pool=200 batch=100
    masked+=(--set layers=1 --set width=32 --set heads=2 --set vocabulary=1000 --set accumulate=1)
    masked+=(--set epochs=1)
    paraphrase+=(--set epochs=1)
fi

if [ -n "${PAIRS_A_SECOND:-}" ] && [ -n "${SENTENCES_A_SECOND:-}" ]; then
    awk -v pool="$pool" -v batch="$batch" -v training="$PAIRS_A_SECOND" \
        -v scoring="$SENTENCES_A_SECOND" 'END {
        labeled = NR / 10
        pairs = 2 * labeled  # the first model and its reverse
        scored = pool
        for (bought = batch; bought < pool; bought += batch) {
            pairs += 11 * (labeled + bought)  # ten arms, and the reverse model of rttl
            scored += 4 * (pool - bought)
        }
        pairs += 11 * (labeled + pool)  # the last round and the ceiling
        hours = (30 * pairs / training + scored / scoring) / 3600
        printf "Training and scoring need about %.0f GPU-hours, without the encoders.\n", hours
    }' "$data/train.en"
else
    echo "The GPU-hours are not known. Run benchmarks/gpu.py on your GPU, and set PAIRS_A_SECOND"
    echo "and SENTENCES_A_SECOND to the engine's rates for the preset paper."
fi
[ -z "${ESTIMATE:-}" ] || exit 0

# Runs a corpusal command, unless an earlier run has finished it.
once() {
    local done="$work/logs/$1.done"
    shift
    [ -e "$done" ] || { corpusal -C "$work" "$@" && mkdir -p "$work/logs" && touch "$done"; }
}

if [ ! -e "$work/corpusal.toml" ]; then
    corpusal init "$work" --source en --target es
    printf '\n[engine]\npreset = "paper"\n' >>"$work/corpusal.toml"
    if [ -n "${TRIAL:-}" ]; then
        printf '%s\n' "layers = 1" "width = 32" "ffn_width = 32" "bpe_size = 1000" \
            "batch_tokens = 300" "max_updates = 3" "max_length = 20" >>"$work/corpusal.toml"
    fi
fi

once corpus add corpus "$data/train.en" "$data/train.es" --labeled 10% --pool "$pool"
once dev add dev "$data/newstest2012.en" "$data/newstest2012.es"
for name in newstest2013 origen biomedical; do
    once "$name" add test "$data/$name.en" "$data/$name.es" --name "$name"
done
once junk restore --where true # the paper filters nothing; matches of test sentences stay out

once mlm embed train-mlm "$data/news-crawl.en" "${masked[@]}"
once paraphrase embed train-paraphrase "$data/paraphrases.tsv" "${paraphrase[@]}"

corpusal -C "$work" simulate --name paper \
    --strategies "random,lc,nse,cs,rttl,dwds,sss,ss-bow${VECTORS:+:vectors=$VECTORS},ss-ce,ss-pe" \
    --sentences "$batch" --until-empty --ceiling --near-copies --bpe-from-all
corpusal -C "$work" report paper
