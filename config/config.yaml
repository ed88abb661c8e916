# The demo: a few minutes on two cores. config/README.md describes every key.

corpora:
  brown: nltk:brown
  jeita: nltk:jeita
  speeches: nltk:state_union

# The two default models, named explicitly.
models:
  english: {name: FacebookAI/roberta-base, lens: english, precision: auto}
  multilingual: {name: FacebookAI/xlm-roberta-base, lens: multilingual, precision: auto}

studies:
  security: {trend: security, corpus: speeches, over: year, cluster: president}

conditions:
  - corpus: brown
    model: english
    words:
      count: 400
      max_occurrences: 30  # for speed; for a study, keep the default of 200
      include: [bank, river, spring, summer, walk, table, chair]
    pairs:
      - [bank, river]
      - [spring, summer]
      - [run, walk]
      - [light, dark]
      - [table, chair]
      - [interest, money]
  # Two small vocabularies under one multilingual model, to compare across languages.
  - corpus: brown
    model: multilingual
    words: {count: 8, max_frequency: 200, max_occurrences: 50, include: [mountain, tree, oil, country]}
  - corpus: jeita
    model: multilingual
    words: {count: 8, max_frequency: 500, max_occurrences: 50, include: [山, 木, 油, 国]}

sampled_pairs: {gaps: [10, 100, 300], pairs: 10, conditions: brown/english}

across:
  - corpora: [jeita, brown]
    pairs: [[山, mountain], [木, tree], [油, oil], [国, country]]

test:
  permutations: 9999
  alpha: 0.05

experiments:
  error_rates: {conditions: brown/english, pairs: 250}
  gap_precision: {conditions: brown/english, pairs: 50}
  gap_rejection: {conditions: brown/english, pairs: 250}
  timing: {conditions: brown/english}
  meaning_frequency: {conditions: brown/english}
  calibration: {conditions: brown/english, trials: 300, power_trials: 50}

compute:
  occurrences_per_job: 100000

seed: 0
