"""From sampled uses and their vectors to findings: rankings, comparisons, trends and scans.

A `Study` and its corpora give a `Design` of cells. The uses sampled in those cells are a `TermSample`, to which a
linear model is fitted. The result is a `Finding`.
"""
