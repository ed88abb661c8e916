# Every experiment in the paper, on its corpora. Fill in the two paths. docs/replication.md lists
# the choices that the paper leaves open.

corpora:
  bnc: {path: corpora/BNC/Texts, format: bnc, language: en}
  bccwj: {path: corpora/BCCWJ/TSV_SUW, language: ja}  # TSV or M-XML, detected from the files

models:
  modernbert: {name: answerdotai/ModernBERT-base, layer: -1}
  bert-tiny: {name: google/bert_uncased_L-2_H-128_A-2, layer: -1}
  japanese-bert: {name: tohoku-nlp/bert-large-japanese-v2, layer: -1}
  mbert: {name: google-bert/bert-base-multilingual-cased, layer: -1}

words:
  min_frequency: 100
  max_occurrences: 1000

conditions:
  - {corpus: bnc, model: modernbert}
  - {corpus: bnc, model: bert-tiny}
  - {corpus: bccwj, model: japanese-bert}
  - corpus: bnc
    model: mbert
    words:
      max_occurrences: 200
      include: [mountain, tree, autumn, oil, country, work, year, month, summer, outside, tower, town, village, ice,
                fear, sin]
  - corpus: bccwj
    model: mbert
    words:
      max_occurrences: 200
      include: [山, 木, 秋, 油, 国, 業, 年, 月, 夏, 外, 塔, 町, 村, 氷, 恐, 罪]

across:
  - corpora: [bccwj, bnc]
    model: mbert
    pairs: [[山, mountain], [木, tree], [秋, autumn], [油, oil], [国, country], [業, work], [年, year], [月, month],
            [夏, summer], [外, outside], [塔, tower], [町, town], [村, village], [氷, ice], [恐, fear], [罪, sin]]

test:
  permutations: 20000
  alpha: 0.01

experiments:
  error_rates: {conditions: bnc/modernbert}
  gap_precision: {conditions: bnc/modernbert}
  gap_rejection: {conditions: [bnc/modernbert, bnc/bert-tiny, bccwj/japanese-bert]}
  timing: {conditions: bccwj/japanese-bert}
  meaning_frequency: true
  calibration: {trials: 2000, power_trials: 500}
