"""Practical collapsed stochastic variational Bayes for the HMDP (chapter 16)."""
