# A Slurm cluster. Copy this directory and fill in your account and partitions: see docs/cluster.md.
executor: slurm
jobs: 100
scheduler: greedy
latency-wait: 60
retries: 2  # each attempt requests more memory and time
rerun-incomplete: true
# default-resources:
#   slurm_account: my-account
#   slurm_partition: cpu
# To name a GPU partition, write {gpu: 1, slurm_partition: gpu}. With no GPUs, delete this section.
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
