# A workstation: every core, and a GPU if torch finds one. This is the default.
cores: all
scheduler: greedy
rerun-incomplete: true
