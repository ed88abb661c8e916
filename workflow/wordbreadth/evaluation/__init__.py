"""Checks against known truth: experiments, and agreement with human judgments."""
