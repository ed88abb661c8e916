# Calibrates the tests on the default models' vectors, with known ground truth. docs/calibration.md gives the results.

corpora:
  brown: nltk:brown
  jeita: nltk:jeita
  semcor: nltk:semcor
  speeches: nltk:state_union
  books: nltk:gutenberg

senses: false

conditions:
  - {corpus: brown, words: {count: 100, max_occurrences: 100}}
  - {corpus: jeita, words: {count: 100, max_occurrences: 100}}
  - {corpus: semcor, words: {unit: lemma, pos: NOUN, count: 60, max_occurrences: 200}}

experiments:
  calibration: {trials: 4000, power_trials: 500}
  shuffled_labels:
    - {corpus: speeches, cluster: president}
    - corpus: books
      words: 15
      designs: [5 documents a side, 8 documents a side, chapters of one text, 2 documents a side]
    - {corpus: jeita, words: 15, longest: 30, designs: [12 documents a side]}
  planted_change:
    - {corpus: brown}
