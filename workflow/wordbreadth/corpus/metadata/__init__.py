"""Document metadata: columns from file names, dates and joined tables, and conditions on those columns."""
