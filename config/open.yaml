# The paper's experiments on open corpora, with the calibration and the layer sweep.
# docs/replication.md gives the results.

corpora:
  brown: nltk:brown
  jeita: nltk:jeita
  semcor: nltk:semcor
  gutenberg: nltk:gutenberg

models:
  modernbert: {name: answerdotai/ModernBERT-base, layer: -1}
  modernbert-5: {name: answerdotai/ModernBERT-base, layer: 5}
  bert-tiny: {name: google/bert_uncased_L-2_H-128_A-2, layer: -1}
  mbert: {name: google-bert/bert-base-multilingual-cased, layer: 8}
  xlm-r: {name: FacebookAI/xlm-roberta-base, layer: 4}

words:
  min_frequency: 100
  max_occurrences: 100

conditions:
  - {corpus: brown, model: modernbert, words: {min_frequency: 50, count: 1000}}
  - {corpus: brown, model: bert-tiny, words: {min_frequency: 50, count: 1000}}
  - corpus: jeita
    model: mbert
    words:
      count: 400
      include: [山, 木, 秋, 油, 国, 業, 年, 月, 夏, 外, 塔, 町, 村, 氷, 恐, 罪]
  - {corpus: jeita, model: xlm-r, words: {count: 150}}
  - corpus: brown
    model: mbert
    words:
      count: 100
      max_frequency: 200
      include: [mountain, tree, autumn, oil, country, work, year, month, summer, outside, tower, town, village, ice,
                fear, sin]
  - {corpus: semcor, model: modernbert-5, words: {unit: lemma, pos: NOUN, count: 60, max_occurrences: 200}}

across:
  - corpora: [jeita, brown]
    model: mbert
    pairs: [[山, mountain], [木, tree], [秋, autumn], [油, oil], [国, country], [業, work], [年, year], [月, month],
            [夏, summer], [外, outside], [塔, tower], [町, town], [村, village], [氷, ice], [恐, fear], [罪, sin]]

test:
  permutations: 20000
  alpha: 0.01

experiments:
  error_rates: {conditions: brown/modernbert}
  gap_precision: {conditions: brown/modernbert}
  gap_rejection: {conditions: [brown/modernbert, brown/bert-tiny, jeita/mbert]}
  timing: {conditions: jeita/mbert}
  meaning_frequency: {conditions: [brown/modernbert, brown/bert-tiny, jeita/mbert]}
  calibration:
    conditions: [brown/modernbert, brown/bert-tiny, jeita/mbert, jeita/xlm-r, semcor]
    trials: 10000
    power_trials: 1500
  layer_sweep:
    - {corpus: gutenberg, model: modernbert, unseen_in: brown, words: 300}
    - {corpus: gutenberg, model: mbert, unseen_in: brown, words: 300}
    - {corpus: jeita, model: mbert, words: 300}
