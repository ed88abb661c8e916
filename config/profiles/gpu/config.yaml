# A workstation with GPUs. Each embedding or test job gets its own GPU.
# With several GPUs, add: --resources gpu=N
cores: all
scheduler: greedy
rerun-incomplete: true
resources:
  gpu: 1
set-resources:
  embed_sample: {gpu: 1}
  test_study: {gpu: 1}
  embed_judgments: {gpu: 1}
  embed_layer_sweep: {gpu: 1}
  fit_lens: {gpu: 1}
  test_named_pair: {gpu: 1}
  test_pair_table: {gpu: 1}
  test_error_rates: {gpu: 1}
  test_gap_precision: {gpu: 1}
  test_gap_rejection: {gpu: 1}
  test_calibration: {gpu: 1}
  test_planted_change: {gpu: 1}
  test_shuffled_labels: {gpu: 1}
  test_timing: {gpu: 1}
