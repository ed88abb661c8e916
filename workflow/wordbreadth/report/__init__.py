"""Present results as text, JSON, tables, figures and HTML. Nothing here computes a statistic or a verdict."""
